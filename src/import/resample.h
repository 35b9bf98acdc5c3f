/* Carrying one file's spectra to another axis. */
#pragma once

#include <math.h>

#include "import/part.h"

/** Axis values are the same if they differ by no more than printing them would make them. */
#define SAME_SHARE_OF_VALUE 1e-6

/** In order, in either direction; with both ion modes, each ascending. */
typedef struct {
    const double *values;
    ptrdiff_t count;
    ptrdiff_t positive_start; /* as in a Cohort */
    const char *units;        /* "" if unknown */
} Axis;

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

Axis part_axis(const Part *part);
/** The points of one ion mode. An axis with a single mode counts as positive. */
Axis axis_mode(Axis axis, bool positive);
bool part_has_axis(const Part *part, Axis axis);
/** False for peak lists, bins and numbered points. */
bool part_interpolates(const Part *part, const Settings *settings);
/** One tap for each point of the target. The caller frees them. */
Tap *taps_onto(const Part *part, const Settings *settings, Axis target);
/** The taps that fall on the part's own points. */
ptrdiff_t taps_count_exact(const Tap *taps, ptrdiff_t count);
/** Gives `joined` the target axis and the intensities, which the parts lose. Points that a part
 * does not cover are zero. */
MUST_USE bool resample_parts(Part *parts, int count, const Settings *settings, Axis target,
                             Cohort *joined, Error *err);
