/* Fits whose iterations run in single precision. */
#pragma once

#include "methods/method.h"

/** method_run for a method that ALLOWS_SINGLE, on spectra of any magnitude and without
 * subnormal numbers. Where floats are too coarse for the spectra, a fit is repeated in doubles.
 */
MUST_USE bool fit_in_single(const Method *method, const Training *train, const FitOrder *orders,
                            int count, Error *err);
