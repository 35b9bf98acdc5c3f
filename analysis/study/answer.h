/* Per problem: the best configuration, the error after selection, and the verdicts on them. */
#pragma once

#include "analysis/results/saved_study.h"
#include "core/matrix.h"

MUST_USE bool answer_define(const SavedStudy *study, Error *err);
/** `rates` are the error_rates of the members. The families' tests must be in the group. */
MUST_USE bool answer_fill(const SavedStudy *study, const Members *members, View rates, Error *err);
