/* Residual water, and what an unsuppressed water signal tells of the scanner. */
#pragma once

#include "mrs/acquisition.h"

/** Subtracts the sinusoids that HSVD finds around the water line. Returns the ppm of that line, or
 * NaN if there is none. `noise` is fid_noise. */
double water_remove(const Acquisition *scan, double complex *fid, double noise);
/** Whether nearly all of the FID's energy is water's. */
bool water_dominates(const Acquisition *scan, const double complex *fid);
/** Takes the phase of a water reference off each sample (Klose 1990), which undoes eddy currents
 * and puts water at water_ppm. */
void water_correct_eddy_currents(const Acquisition *scan, const double complex *reference,
                                 double complex *fid);
