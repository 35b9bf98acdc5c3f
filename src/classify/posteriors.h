/* From the LDA's scores, classes by cases, to predictions and posteriors. */
#pragma once

#include "kernels/scores.h"

#define CALIBRATION_NONE ((Calibration){1, 0, 0})

/** Each case's class of highest score; ties go to the first. The caller frees them. */
int *scores_winners(View scores);
/** Replaces the scores by each class's posterior log-odds against the rest. */
void scores_to_log_odds(Matrix *scores, LastDigits digits);
/** Replaces the log-odds. */
void log_odds_to_posteriors(Matrix *log_odds, Calibration calibration);
/** The squared distance of the posteriors from the truth (Brier 1950), averaged class by class. A
 * negative label leaves a case out. */
double scores_balanced_brier(View scores, const int *labels);
