/* The two families of tests: across methods, and across source counts. */
#pragma once

#include "analysis/results/saved_study.h"

/** Adds `measure`, `observation`, every `methods_` and `counts_` variable, and `anova_f` and
 * `anova_p`. */
MUST_USE bool families_add(const SavedStudy *study, Error *err);
