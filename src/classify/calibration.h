/* Turning the LDA's scores into posteriors that hold on new cases (docs/methods/statistics.md). */
#pragma once

#include "core/matrix.h"

/** A class whose score lies g below the winner's gets the score -(linear g + logarithmic ln(1 +
 * g)). The first term is temperature scaling (Guo et al. 2017). The second gives the heavy tails
 * that real spectra have: an outlier's scores lie far apart, yet it is no surer to be right. */
typedef struct {
    double linear, logarithmic;
    double ceiling; /* past this distance below the winner, a score barely falls; 0 for none */
} Calibration;

#define CALIBRATION_NONE ((Calibration){1, 0, 0})

/** The calibration of greatest likelihood. `scores`, classes by cases, must come from classifiers
 * that were not trained on those cases. A negative label leaves a case out. `patients` are codes
 * below the number of cases, and `priors` is a PRIORS_*. */
Calibration calibration_fit(View scores, const int *labels, const int *patients, int priors);

/** Replaces one case's scores, and keeps their order. */
void calibration_apply(Calibration calibration, double *scores, int class_count);
