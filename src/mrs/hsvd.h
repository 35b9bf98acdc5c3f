/* An FID as a sum of damped sinusoids, by the singular vectors of its Hankel matrix (HSVD;
 * Barkhuijsen, de Beer and van Ormondt 1987). */
#pragma once

#include "mrs/fourier.h"

enum { HSVD_MAX_RANK = 40 };

/** Sample j is the sum of amplitudes[k] * poles[k]^j. */
typedef struct {
    int count;
    double complex poles[HSVD_MAX_RANK], amplitudes[HSVD_MAX_RANK];
} Sinusoids;

/** At most `rank` sinusoids of n samples: one for each singular value of the n/2 by n - n/2 Hankel
 * matrix above `least`. None if LAPACK finds no solution. */
Sinusoids hsvd(Fourier *fourier, const double complex *fid, ptrdiff_t n, int rank, double least);
