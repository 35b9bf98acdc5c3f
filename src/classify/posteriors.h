/* From the LDA's scores, classes by cases, to predictions and posteriors. */
#pragma once

#include "kernels/scores.h"

/** A class whose score lies g below the winner's gets the score -(linear g + logarithmic ln(1 +
 * g)). The first term is temperature scaling (Guo et al. 2017). The second gives the heavy tails
 * that real spectra have: an outlier's scores lie far apart, yet it is no surer to be right. */
typedef struct {
    double linear, logarithmic;
    double ceiling; /* past this distance below the winner, a score barely falls; 0 for none */
} Calibration;

#define CALIBRATION_NONE ((Calibration){1, 0, 0})

/** Each case's class of highest score; ties go to the first. The caller frees them. */
int *scores_winners(View scores);
/** Replaces the scores by each class's posterior log-odds against the rest. */
void scores_to_log_odds(Matrix *scores, LastDigits digits);
/** Replaces the log-odds, and keeps their order. A journal holds log-odds, so this gives the same
 * bits on every instruction set. */
void log_odds_to_posteriors(Matrix *log_odds, Calibration calibration);
/** The squared distance of the posteriors from the truth (Brier 1950), averaged class by class. A
 * negative label leaves a case out. */
double scores_balanced_brier(View scores, const int *labels);
