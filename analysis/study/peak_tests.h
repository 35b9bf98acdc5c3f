/* What one point of the spectra says of one class against the rest. */
#pragma once

#include "analysis/results/saved_study.h"

/** A class against the rest. A patient is one unit on each side on which it has spectra. */
typedef struct {
    const Members *members;
    int class;
    int *unit;     /* per member */
    int units[2];  /* the rest's, which come first, and the class's */
    double *sizes; /* per unit: its spectra */
} Sides;

Sides sides_of(const SavedStudy *study, const Members *members, int class);
void sides_free(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_free)

/** Cohen's d of the units' mean `values`, which run over the members. */
Estimate peak_effect(const Sides *sides, const double *values);
/** The two-sided p of a rank test by unit, unadjusted. */
double peak_p(const Sides *sides, const double *values);
