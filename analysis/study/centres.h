/* Errors by centre, and the error to expect at the next one. */
#pragma once

#include "analysis/results/saved_study.h"

void centres_define(const SavedStudy *study);
void centres_fill(const SavedStudy *study, const Members *members);
