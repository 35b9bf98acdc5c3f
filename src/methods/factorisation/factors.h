/* The last step and the projection that all factorisations X ~ WH share. */
#pragma once

#include "methods/method.h"

/** Makes a fit of W (d by k) and the transpose of H (n by k): unit-length sources, dead ones
 * zeroed, ordered by weight unless the method is NESTED_IN_K, and the diagnostics of the fit to
 * `spectra` (the violation only if it TAKES_RAW). Adds the part "source". */
MUST_USE bool factors_finish(const Method *method, View spectra, View w, View h_transposed,
                             Fit *fit, Error *err);

/** Method.transform: least squares on the first k sources, or NNLS if fit->non_negative. */
MUST_USE bool factors_project(const Fit *fit, const Cases *cases, int k, Matrix *features,
                              Error *err);
