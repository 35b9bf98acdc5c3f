/* From the FIDs of one file to real spectra: coils, transients, eddy currents, water, reference,
 * phase, transform. */
#pragma once

#include "core/matrix.h"
#include "mrs/acquisition.h"

/** A file's samples: real and imaginary parts in turn, one FID per column. Coils vary fastest, then
 * voxels, then the transients of each. FIDs that may be of different tissue count as voxels. */
typedef struct {
    Matrix samples;
    ptrdiff_t coils, voxels;
} FidSet;

typedef struct {
    bool remove_water;
    bool average; /* all FIDs, as transients of one voxel */
    bool auto_phase, auto_align;
    double phase;         /* radians, unless automatic */
    double align, window; /* the ppm of a peak, or NaN, and how far from there it is sought */
    bool by_peak;         /* correct each FID alone, by its tallest peak however weak */
    int threads;          /* as in threads_run */
} ChainOptions;

/** What was measured in one spectrum, and done to it. */
typedef struct {
    double snr, linewidth; /* as in Quality */
    double water;          /* its height before removal, over the tallest metabolite's; or NaN */
    double phase, shift;   /* applied, in degrees and ppm; NaN if the spectrum is not to be used */
    bool unreferenced;     /* a phase or shift was asked for, but the evidence was too weak */
    bool eddy_corrected;
} ChainRecord;

/** Allocates `spectra`, whose ppm descend, and one record for each. Uses up both sets. `water` is
 * NULL, or a water reference with as many points, and one or more FIDs for each voxel. `scan` needs
 * no Fourier. */
MUST_USE bool chain_run(Acquisition scan, FidSet *fids, FidSet *water, const ChainOptions *options,
                        const Monitor *monitor, Matrix *spectra, ChainRecord **records, Error *err);
