/* The sign rule: how negative intensities reach a method that needs non-negative spectra. A
 * `fit` is that of step_negatives, which is empty where the step is off. */
#pragma once

#include "stage/stage.h"

/** The share of the training values that the rule changed. */
double negatives_changed(const Fit *fit);
/** Sources on the original axis: top minus bottom where they were split. */
MUST_USE bool negatives_display(const Fit *fit, View sources, Matrix *shown, Error *err);
/** The rule, what it does and to what share of the values; NULL if it changes none. */
char *negatives_describe(const Fit *fit);

bool spectra_have_negatives(View spectra);
