/* The singlets of NAA, creatine and choline among a spectrum's peaks. Their spacing is evidence
 * that does not depend on their heights, so it checks a fit, which tall lines dominate. */
#pragma once

#include "mrs/known_lines.h"
#include "mrs/peak.h"

enum { MAX_PEAKS = 8 };

/** The peaks among the metabolites that are clear of the noise, tallest first. */
typedef struct {
    const Acquisition *scan;
    int count;
    Peak peaks[MAX_PEAKS];
} ClearPeaks;

ClearPeaks clear_peaks(const Acquisition *scan, const double complex *fid, double noise);
bool clear_peak_is_tall(const ClearPeaks *clear, const Peak *peak);
/** How many of the three singlets stand upright where `fit` expects them. */
int singlets_count(const ClearPeaks *clear, LineFit fit);
/** Whether `fit` finds creatine without choline or NAA, which no tissue has. */
bool singlets_creatine_alone(const ClearPeaks *clear, LineFit fit);
/** Whether another shift from `low` to `high` finds two or more singlets, and more than `fit`. */
bool singlets_contradict(const ClearPeaks *clear, LineFit fit, double low, double high);
/** Moves the shift and phase towards those of the tall singlets, as far as their noise allows. */
void singlets_refine(const ClearPeaks *clear, double noise, LineFit *fit);
