/* Scans of different m/z ranges. A bin that a scan did not measure is unknown, not zero. */
#pragma once

#include "formats/ms/selection.h"
#include "import/bin.h"

/** The range that a scan measured, given its lowest and highest peaks; infinite if unknown. */
AxisRange coverage_of(const Scan *scan, AxisRange peaks);

/** The median of each of the `bins`, over the scans that cover it best: wholly, or else in part.
 * Column j of `scans` measured ranges[j]. */
void coverage_median(const Bins *bins, View scans, const AxisRange *ranges, double *median);

/** A range that one of a spectrum's scans measured. */
typedef struct {
    ptrdiff_t spectrum;
    AxisRange range;
} Covered;

/** Writes NaN in the empty bins that a spectrum did not measure although they lie within the ranges
 * of all. `covered` is in order of spectrum. Returns such a bin, or -1 if there is none. */
ptrdiff_t coverage_mark(const Bins *bins, const GArray *covered, Matrix *spectra);
