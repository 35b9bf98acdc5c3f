/* The doubt about a class that has too few patients to resample. */
#pragma once

#include "analysis/results/saved_study.h"
#include "analysis/stats/estimate.h"
#include "core/matrix.h"

/** A class with fewer patients than this is small. */
enum { ENOUGH_PATIENTS = 10 };

/** Widens the resampled interval of each column of `rates`. Resamples of three patients who are
 * all misclassified do not vary at all, and such intervals miss the true BER far too often. */
void small_classes_widen(const SavedStudy *study, const Members *members, View rates,
                         Estimate *estimates);
