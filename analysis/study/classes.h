/* The predictions of nested selection, and what they say of each class. */
#pragma once

#include "analysis/results/saved_study.h"

void classes_define(const SavedStudy *study);
/** Fills `selected_predicted` and `selected_posterior`, which the other statistics read. */
void classes_fill(const SavedStudy *study, const Members *members);
/** The rest of classes_fill, for a caller who has filled those two. */
void classes_measure(const SavedStudy *study, const Members *members);
