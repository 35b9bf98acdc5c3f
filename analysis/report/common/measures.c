#include "analysis/report/common/measures.h"

#include <math.h>
#include <stdlib.h>

Total total_over(const Variable *variable, Place place, int first, int last)
{
    Total total = {0};
    if (!variable || !variable->size)
        return total;
    for (int d = first; d <= last; d++)
        place.index[d] = 0;
    for (int d = last; d >= first;) {
        double value = variable_number(variable, place);
        total = isnan(value) ? total : (Total){total.sum + value, total.count + 1};
        for (d = last; d >= first && ++place.index[d] == variable->shape[d]; d--)
            place.index[d] = 0;
    }
    return total;
}

double mean_over(const Variable *variable, Place place, int first, int last)
{
    Total total = total_over(variable, place, first, last);
    return total.count ? total.sum / (double)total.count : NAN;
}

Estimate mean_estimate_over(Interval interval, Place place, int first, int last)
{
    return (Estimate){mean_over(interval.value, place, first, last),
                      mean_over(interval.low, place, first, last),
                      mean_over(interval.high, place, first, last)};
}

static int strongest_first(const void *a, const void *b)
{
    double x = ((const Scored *)a)->score, y = ((const Scored *)b)->score;
    return (x < y) - (x > y);
}

int roc_curve(Scored *cases, int count, double *false_share, double *true_share)
{
    int positives = 0, found = 0, length = 1;
    for (int i = 0; i < count; i++)
        positives += cases[i].positive;
    if (positives == 0 || positives == count)
        return 0;
    qsort(cases, (size_t)count, sizeof *cases, strongest_first);
    false_share[0] = true_share[0] = 0;
    for (int i = 0; i < count; i++) {
        found += cases[i].positive;
        /* Tied cases make one diagonal step. */
        if (i + 1 == count || cases[i + 1].score != cases[i].score) {
            false_share[length] = (double)(i + 1 - found) / (count - positives);
            true_share[length++] = (double)found / positives;
        }
    }
    return length;
}
