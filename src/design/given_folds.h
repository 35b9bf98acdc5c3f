/* The user's own folds, from the label `fold`. */
#pragma once

#include "design/problems.h"

/** The folds that are held out. A spectrum that always trains has the code -1. */
Factor given_folds(const Cohort *cohort);

/** Refuses a patient who would be on both sides, and a class that is never held out. `fold_of` runs
 * over the problem. */
MUST_USE bool given_folds_check(const Problem *problem, const int *fold_of, Error *err);
