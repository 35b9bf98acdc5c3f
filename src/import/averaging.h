/* Resampling onto coarser points without losing signal-to-noise ratio. */
#pragma once

#include "import/resample.h"

/** How each point of a target averages the points of a finer axis. */
typedef struct {
    GArray *windows; /* Window */
    GArray *weights; /* double: those of each window in turn */
} Averaging;

/** Covers the points of `target` that lie further apart than those of `own`, where the settings let
 * spectra be interpolated and averaged. `taps` are those of taps_onto. */
Averaging averaging_plan(const Axis *own, const Settings *settings, const Axis *target,
                         const Tap *taps);
/** Replaces those points of `y`, on the target, by their means of `x`. */
void averaging_apply(const Averaging *averaging, const double *x, double *y);
void averaging_free(Averaging *averaging);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Averaging, averaging_free)
