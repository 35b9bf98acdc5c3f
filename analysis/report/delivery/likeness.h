/* How much each spectrum of a cohort looks like the others of its class. */
#pragma once

#include "core/cohort.h"

typedef struct {
    int *group;          /* per spectrum, its column of `typical` */
    Matrix typical;      /* median shapes: the whole cohort's, then each large enough class's */
    double *correlation; /* with that median; NaN for a flat spectrum */
    bool *outlying;      /* far less alike than the rest of its group */
    int *order;          /* the spectra, outliers first, and least alike first within both */
    int outliers;
} Likeness;

MUST_USE bool likeness_measure(const Cohort *cohort, Likeness *likeness, Error *err);
void likeness_free(Likeness *likeness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Likeness, likeness_free)

/** Writes a spectrum scaled to unit length. */
void likeness_shape(const Cohort *cohort, int sample, double *shape);
/** The median shape of the spectra whose group is `wanted`, or of all if `group` is NULL. */
void likeness_median(const Cohort *cohort, const int *group, int wanted, double *median);
/** The median of the values that are not NaN, which it reorders; NaN if there are none. */
double likeness_median_of(double *values, int count);
