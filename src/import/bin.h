/* Summing intensities into bins of `bin-width`, and choosing an ion mode. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

enum { BIN_MAX_COUNT = 10000000 };

/** Bin i is [origin + (first + i) * width, origin + (first + i + 1) * width), cut at `end`. The
 * origin is the start of `range`, or else zero, so bins from different files line up and a bin's
 * centre has the same bits in all of them. */
typedef struct {
    double origin, width, end;
    int64_t first;
    ptrdiff_t count;
} Bins;

/** The bins of `range` or, without it, those that hold `low` to `high`. Needs `bin-width`. */
MUST_USE bool bins_cover(const Settings *settings, double low, double high, Bins *bins, Error *err);
/** Writes the bins' centres, ascending. */
void bins_centres(const Bins *bins, double *axis);
/** Adds each peak, in any order, to its bin's sum. Peaks outside the bins are left out. */
void bins_add(const Bins *bins, const double *position, const double *intensity, ptrdiff_t count,
              double *sums);

/** Replaces the points by bins; each ion mode is binned alone. Does nothing without `bin-width`,
 * and binning twice changes nothing. Empty bins hold zero. */
MUST_USE bool bin_cohort(Cohort *cohort, const Settings *settings, Error *err);
/** Keeps the mode that `polarity` names, if the cohort holds both. Without a choice, keeps both.
 * Refuses a cohort that is known to lack the mode. */
MUST_USE bool bin_select_polarity(Cohort *cohort, const Settings *settings, Error *err);
