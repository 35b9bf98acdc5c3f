#include "analysis/report/common/measures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int natural_order(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static int by_name(const void *a, const void *b, void *names)
{
    return strverscmp(TEXT(names, *(const int *)a), TEXT(names, *(const int *)b));
}

int *natural_indices(const Variable *names)
{
    int count = variable_length(names, 0), *order = g_new0(int, count + 1);
    for (int i = 0; i < count; i++)
        order[i] = i;
    g_qsort_with_data(order, count, sizeof *order, by_name, (void *)names);
    return order;
}

Groups groups_from(const Variable *labels, int samples)
{
    Groups groups = {.names = g_new(const char *, samples + 1),
                     .of = g_new(int, samples + 1),
                     .sizes = g_new0(int, samples + 1)};
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; labels && i < samples; i++)
        if (g_hash_table_add(places, (gpointer)TEXT(labels, i)))
            groups.names[groups.count++] = TEXT(labels, i);
    qsort(groups.names, (size_t)groups.count, sizeof *groups.names, natural_order);
    for (int g = 0; g < groups.count; g++)
        g_hash_table_insert(places, (gpointer)groups.names[g], GINT_TO_POINTER(g));
    for (int i = 0; i < samples; i++) {
        groups.of[i] = labels ? GPOINTER_TO_INT(g_hash_table_lookup(places, TEXT(labels, i))) : -1;
        if (labels)
            groups.sizes[groups.of[i]]++;
    }
    return groups;
}

void groups_free(Groups *groups)
{
    g_free(groups->names);
    g_free(groups->of);
    g_free(groups->sizes);
    *groups = (Groups){0};
}

int count_patients(const Groups *patients, const int *member, int which, int samples)
{
    g_autofree bool *seen = g_new0(bool, samples + 1);
    int count = 0;
    for (int i = 0; i < samples; i++)
        if (which < 0 ? member[i] >= 0 : member[i] == which) {
            int patient = patients->count ? patients->of[i] : i;
            count += !seen[patient];
            seen[patient] = true;
        }
    return count;
}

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
