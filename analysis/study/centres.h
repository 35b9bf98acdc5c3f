/* Errors by centre, and whether the centre alone gives the class away. */
#pragma once

#include "analysis/results/saved_study.h"
#include "core/matrix.h"

void centres_define(const SavedStudy *study);
/** `rates` are the error_rates of the members. */
void centres_fill(const SavedStudy *study, const Members *members, View rates);
