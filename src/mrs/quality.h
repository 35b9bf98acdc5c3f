/* How good a spectrum is, whatever its phase. */
#pragma once

#include "mrs/acquisition.h"

typedef struct {
    double snr;       /* the tallest peak's height over the standard deviation of the noise */
    double linewidth; /* Hz at half height; NaN if no peak is clear of the noise */
    double height;    /* of the tallest peak */
} Quality;

/** Of protons, judges the metabolites, which lie `shift` ppm above their places; of other nuclei,
 * the whole spectrum. `noise` is fid_noise. */
Quality quality_measure(const Acquisition *scan, const double complex *fid, double noise,
                        double shift);
/** The greatest magnitude of the spectrum around water. */
double quality_water_height(const Acquisition *scan, const double complex *fid);
