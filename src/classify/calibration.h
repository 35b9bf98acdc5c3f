/* Turning the LDA's scores into posteriors that hold on new cases (docs/methods/statistics.md). */
#pragma once

#include "classify/posteriors.h"

/** The calibration of greatest likelihood. `scores`, classes by cases, must come from classifiers
 * that were not trained on those cases. A negative label leaves a case out. `patients` are codes
 * below the number of cases, and `priors` is a PRIORS_*. */
Calibration calibration_fit(View scores, const int *labels, const int *patients, int priors);
