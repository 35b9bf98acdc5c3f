/* The place and phase of one peak. */
#pragma once

#include "mrs/acquisition.h"

typedef struct {
    double frequency, phase;
    double height; /* in the weighted spectrum, where noise of 1 has a mean square of 1 */
} Peak;

/** An FID prepared for finding its peaks. */
typedef struct {
    const Acquisition *scan;
    double complex *weighted, *spectrum;
    ptrdiff_t length; /* of the samples whose weight counts */
    double gain;      /* the norm of the weights */
} PeakFinder;

PeakFinder peak_finder(const Acquisition *scan, const double complex *fid);
void peak_finder_free(PeakFinder *finder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PeakFinder, peak_finder_free)

/** The tallest peak from `low` to `high` ppm; false if there is none. */
bool peak_find(const PeakFinder *finder, double low, double high, Peak *peak);
/** Up to `most` peaks in that range, tallest first, that reach `share` of the first's height.
 * Returns their number. */
int peak_list(const PeakFinder *finder, double low, double high, double share, int most,
              Peak *peaks);
/** The frequency within `reach` of `near` at which the spectrum's magnitude is greatest. */
double peak_refine(const double complex *fid, ptrdiff_t n, double near, double reach);

/** Whether noise of this mean square could not have made the peak. */
static inline bool peak_is_clear(Peak peak, double noise)
{
    return peak.height * peak.height > 16 * noise;
}
