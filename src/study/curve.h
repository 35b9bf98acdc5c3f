/* The learning curve: each fold's chosen configuration, trained again on part of its patients. The
 * choice is known only once the study's own tasks are done, so these fits follow them. */
#pragma once

#include "study/study.h"

/** Only the first repeats are used, and each fold has a fit for a half and for three quarters. */
enum { CURVE_REPEATS = 4, CURVE_STEPS = 2 };

/** Names one fit, so that any rank can make it. A split is repeat * folds + fold, and a
 * configuration is method * counts + count, as in results.nc. */
ptrdiff_t curve_fit_number(const Study *study, int problem, int split, int configuration, int step);
/** One key per fit, for the journal. The caller frees the array. */
Digest *curve_keys(const Study *study, const ptrdiff_t *fits, guint count);
/** As study_task_run. */
MUST_USE bool curve_fit_run(const Study *study, ptrdiff_t fit, const Monitor *monitor,
                            GByteArray *outcome, Error *err);
/** Whether a journal's record is the outcome of such a fit. */
bool curve_is_outcome(const void *bytes, size_t size);

/** Adds `curve_predicted` and `curve_train_count` to the results. */
void curve_define(Dataset *results);
/** False if the bytes cannot be this fit's outcome. They need no alignment. */
bool curve_record(const Study *study, ptrdiff_t fit, const void *bytes, size_t size,
                  Dataset *results);
