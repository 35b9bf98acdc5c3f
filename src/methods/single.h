/* Fits whose iterations run in single precision. */
#pragma once

#include "methods/method.h"

/** Runs method->fit for a method that ALLOWS_SINGLE, on spectra of any magnitude and without
 * subnormal numbers. Where floats are too coarse for the spectra, the fit is repeated in doubles.
 */
MUST_USE bool fit_in_single(const Method *method, const Training *train, int k, Fit *fit,
                            Error *err);
