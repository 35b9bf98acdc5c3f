/* Ungan's rank tests across source counts, on the observations of all problems together. */
#pragma once

#include "analysis/results/saved_study.h"

/** Does nothing for one problem. `observation` must be in the group. */
void pooled_ranks_add(const SavedStudy *study);
