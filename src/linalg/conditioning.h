/* Whether inner products can carry what tells spectra apart. */
#pragma once

#include "core/matrix.h"

/** False if the spectra are so large beside the variation of their typical point that their inner
 * products would keep under six digits of it, as when one point is 10^8 times the rest, or all lie
 * on a huge offset. Methods must then subtract the mean first, or not form inner products. */
bool gram_resolves(View spectra);

/** The mean of the spectra, which is d by 1. */
MUST_USE bool spectra_mean(View spectra, Matrix *mean, Error *err);
/** Subtracts `origin` from every column. */
void spectra_subtract(Matrix *spectra, const double *origin);
