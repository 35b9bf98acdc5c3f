/* Pipelines compared by their factors, decomposition and recipe (docs/methods/statistics.md). */
#pragma once

#include "analysis/study/intervals.h"
#include "analysis/study/selection.h"

/** Adds the coordinates `decomposition` and `recipe`, and the variables along them. */
MUST_USE bool factors_define(const SavedStudy *study, Error *err);
/** The best configuration must be in the group. */
void factors_fill(const SavedStudy *study, const Members *members);

/** The BER when each fold picks one of the candidates, also put in the estimate `name`. */
Estimate put_selected_ber(const Sampling *sampling, Candidates among, const char *name,
                          ptrdiff_t offset);
