/* Sorting, for ranking many values. */
#pragma once

#include "core/base.h"

/** Ascending and stable. The lowest `payload_bits` of each key take no part in the order. */
void sort_keys(uint64_t *keys, ptrdiff_t count, int payload_bits);
/** Ascending; a NaN goes to either end. */
void sort_reals(double *values, ptrdiff_t count);
/** Lists in `order` the indices that have a label from 0 up, by label, and adds each label's number
 * to `sizes`. Returns how many there are. */
int sort_by_label(const int *labels, ptrdiff_t count, int label_count, int *sizes, int *order);
/** For each value, how many of the `sorted` (at least one) lie below it. The caller frees them. */
int *count_below(const double *sorted, int size, const double *values, int count);
/** Ascending, for qsort and g_array_sort. */
int compare_ints(const void *a, const void *b);

/** 0, 1, 2... or `count` times one value. The caller frees them. */
int *ints_counting(ptrdiff_t count);
int *ints_filled(ptrdiff_t count, int value);

/** In sorted keys, the end of the run that ties with keys[first]. */
static inline ptrdiff_t end_of_ties(const uint64_t *keys, ptrdiff_t first, ptrdiff_t count,
                                    int payload_bits)
{
    ptrdiff_t end = first + 1;

    while (end < count && keys[end] >> payload_bits == keys[first] >> payload_bits)
        end++;
    return end;
}
