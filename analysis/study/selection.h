/* Nested selection, and the predictions that it picks. */
#pragma once

#include "analysis/results/saved_study.h"

enum { ANY = -1, NO_CHOICE = -1 };

/** For each split, the configuration of lowest inner BER that has this method and this count; ties
 * go to the lowest inner Brier score, then to the fewest sources. Either may be ANY, though top-N
 * has no count of sources to share with other methods. NO_CHOICE where none was fitted. The caller
 * frees the array. */
int *select_inner(const SavedStudy *study, int problem, int method, int count);

/** Fills `predicted`, repeats by samples, with the held-out predictions of those choices, and
 * `posteriors`, unless NULL, with their posteriors. Other elements stay as they are. */
void selected_predictions(const SavedStudy *study, const Members *members, int method, int count,
                          int16_t *predicted, double *posteriors);

/** The same predictions in a new array, for the caller to free; -1 where there is none. */
int16_t *predictions_of(const SavedStudy *study, const Members *members, int method, int count);
