/* Per problem: the best configuration, the error after selection, and the verdicts on them. */
#pragma once

#include "analysis/results/saved_study.h"

MUST_USE bool answer_define(const SavedStudy *study, Error *err);
/** The families' tests and the nested predictions must be in the group. */
void answer_fill(const SavedStudy *study, const Members *members);
