/* Putting the spectra of several files on one axis. Nothing is extrapolated, nothing is
 * interpolated across a gap, and peak lists are not interpolated at all. */
#pragma once

#include "import/resample.h"

/** Chooses the axis from the parts and the settings, and gives `joined` that axis and every part's
 * intensities, which the parts lose. */
MUST_USE bool align_together(Part *parts, int count, const Settings *settings, Cohort *joined,
                             Error *err);
/** The same on a given axis, which each part must cover whatever the others hold. */
MUST_USE bool align_onto(Part *parts, int count, const Settings *settings, Axis axis,
                         Cohort *joined, Error *err);
