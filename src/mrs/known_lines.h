/* The shift and phase of a proton spectrum, from a non-negative fit of all the lines that it may
 * hold. No one of them has to be there. */
#pragma once

#include "mrs/acquisition.h"

typedef struct {
    double shift; /* how far above their true ppm the lines lie */
    double phase; /* of the lines, in radians */
    bool certain; /* clear of the noise, and of every other reading of the same peaks */
} LineFit;

/** `fid` is free of water, whose line lay at `water` ppm (NaN if none). `noise` is fid_noise. */
LineFit known_lines_fit(const Acquisition *scan, const double complex *fid, double noise,
                        double water);
