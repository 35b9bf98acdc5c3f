/* Carrying one file's spectra to another axis. */
#pragma once

#include "import/part.h"

/** Axis values are the same if they differ by no more than printing them would make them. */
#define SAME_SHARE_OF_VALUE 1e-6

/** How a point of the target comes from a part: between its points `index` and `index + 1`. */
typedef struct {
    ptrdiff_t index; /* NOWHERE if the part does not cover it */
    double weight;   /* of the second */
} Tap;
enum { NOWHERE = -1 };

static inline bool is_binned(const Settings *settings)
{
    return !isnan(settings->bin_width);
}

/** False for peak lists, bins, and numbered or named points. */
bool resample_interpolates(const Axis *own, const Settings *settings);
/** Whether `match-ppm` pairs its peaks with the target's. */
bool resample_matches(const Axis *own, const Settings *settings, const Axis *target);
/** True only if the axis is one block that covers the range, and has no gap. Quicker than taps. */
bool resample_spans(const Axis *own, AxisRange range);
/** One tap for each point of the target, which has as many blocks. The caller frees them. */
Tap *taps_onto(const Axis *own, const Settings *settings, const Axis *target);
/** Gives `joined` the intensities on its axis; the parts may lose theirs and their axes. Points
 * that a part does not cover are zero. */
MUST_USE bool resample_parts(Part *parts, int count, const Settings *settings, Cohort *joined,
                             Error *err);
