/* Nested selection, and the errors of the predictions that it picks. */
#pragma once

#include "analysis/results/saved_study.h"
#include "core/matrix.h"

enum { ANY = -1, NO_CHOICE = -1 };

/** For each split, the configuration of lowest inner BER that has this method and this count; ties
 * go to the fewest sources. Either may be ANY, though top-N has no count of sources to share with
 * other methods. NO_CHOICE where none was fitted. The caller frees the array. */
int *select_inner(const SavedStudy *study, int problem, int method, int count);

/** Each member's share of wrong predictions, over the repeats in which no chosen fit failed. There
 * is a column for each configuration, then one for each method at its inner-selected counts, then
 * one for selection among all. A column with no such repeat is NaN. */
MUST_USE bool error_rates(const SavedStudy *study, const Members *members, Matrix *rates,
                          Error *err);

static inline int method_column(const SavedStudy *study, int method)
{
    return study->configurations + method;
}

static inline int selected_column(const SavedStudy *study)
{
    return study->configurations + study->methods;
}
