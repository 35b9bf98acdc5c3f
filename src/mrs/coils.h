/* Combining the coils of a phased array for the greatest SNR. */
#pragma once

#include <complex.h>

#include "core/matrix.h"

enum { COILS_MAX = 256 };

/** One voxel's FIDs: that of coil c in transient t starts at first + c * points + t * stride. */
typedef struct {
    const double complex *first;
    ptrdiff_t points, coils, transients, stride;
} CoilArray;

/** One weight per coil, from the sensitivities in `signal` and the noise at the end of `noisy`.
 * They give the signal the norm of its coils' amplitudes, and a real, positive first sample. */
MUST_USE bool coils_weigh(CoilArray signal, CoilArray noisy, double complex *weights, Error *err);
/** The weighted sum of one transient's coils. */
void coils_combine(CoilArray array, ptrdiff_t transient, const double complex *weights,
                   double complex *fid);
