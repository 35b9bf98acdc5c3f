#include "analysis/report/common/measures.h"

#include <stdlib.h>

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
