/* Linear projection of spectra. Unlike a BLAS product, it gives a spectrum the same bits whichever
 * others come with it. */
#pragma once

#include "core/matrix.h"
#include "kernels/isa.h"

/** features[k, j] = axes[:, k] . (spectra[:, j] - origin). `origin` is NULL for zero, and
 * `features` is already axes.cols by spectra.cols. */
KERNEL(void, project_into, (View axes, const double *origin, View spectra, Matrix *features));

/** The same, allocating `features`. */
MUST_USE static inline bool project(View axes, const double *origin, View spectra, Matrix *features,
                                    Error *err)
{
    if (!matrix_alloc_unset(features, axes.cols, spectra.cols, err))
        return false;
    DISPATCH(project_into)(axes, origin, spectra, features);
    return true;
}
