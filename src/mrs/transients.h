/* Undoing the drift of frequency and phase between the transients of one voxel. */
#pragma once

#include "core/error.h"
#include "mrs/acquisition.h"

/** Registers the FIDs to each other, in place, and leaves their mean frequency and phase as they
 * are. Drift that noise could explain is not corrected. Fails only if the caller wants to stop. */
MUST_USE bool transients_register(const Acquisition *scan, double complex *const *fids,
                                  ptrdiff_t count, const Monitor *monitor, Error *err);
