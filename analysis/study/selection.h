/* Nested selection, and the predictions that it picks. */
#pragma once

#include "analysis/results/saved_study.h"

enum { ANY = -1, NO_CHOICE = -1 };

/** The configurations among which a fold chooses. Any index may be ANY. */
typedef struct {
    int method, decomposition, recipe, count;
} Candidates;

#define ALL_CANDIDATES ((Candidates){ANY, ANY, ANY, ANY})

/** Whether any configuration of this pipeline is among them. */
bool is_candidate(const SavedStudy *study, Candidates among, int method);

/** For each split, the candidate of lowest inner BER; ties go to the lowest inner Brier score, then
 * to the fewest sources. Top-N has no count of sources to share with other decompositions.
 * NO_CHOICE where none was fitted. The caller frees the array. */
int *select_inner(const SavedStudy *study, int problem, Candidates among);

/** Fills `predicted`, repeats by samples, with the held-out predictions of those choices, and
 * `posteriors`, unless NULL, with their posteriors. Other elements stay as they are. */
void selected_predictions(const SavedStudy *study, const Members *members, Candidates among,
                          int16_t *predicted, double *posteriors);

/** The same predictions in a new array, for the caller to free; -1 where there is none. */
int16_t *predictions_of(const SavedStudy *study, const Members *members, Candidates among);
