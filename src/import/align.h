/* Putting the spectra of several files on one axis. Nothing is extrapolated, nothing is
 * interpolated across a gap, and peak lists are not interpolated at all. */
#pragma once

#include "import/resample.h"

/** Chooses the axis from the parts and the settings, and gives `joined` that axis and every part's
 * intensities, which the parts lose. */
MUST_USE bool align_together(Part *parts, int count, const Settings *settings, Cohort *joined,
                             Error *err);
/** Refuses an axis of other units, nucleus or blocks than `other`. `whose` names that one. */
MUST_USE bool align_check_kind(const Axis *own, const Axis *other, const char *whose, Error *err);
/** The same as align_together on a given axis, which each part must cover alone. */
MUST_USE bool align_onto(Part *parts, int count, const Settings *settings, const Axis *axis,
                         Cohort *joined, Error *err);
