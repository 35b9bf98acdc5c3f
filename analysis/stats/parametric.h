/* Tests on means and variances (docs/methods/statistics.md). Values must be finite. */
#pragma once

#include <stddef.h>

#include "analysis/stats/reasons.h"
#include "analysis/stats/studentised_range.h"

typedef struct {
    ptrdiff_t size;
    double mean, sd; /* NaN with too few values */
    double squares;  /* of the deviations from the mean */
    double largest;  /* magnitude, against which a deviation may be mere rounding */
} Moments;

Moments moments_of(const double *values, ptrdiff_t size);

typedef struct {
    int groups;
    double f, p, eta2, df_between, df_within, mean_square;
    Reason reason;
} Anova;

/** Empty groups are ignored. */
Anova anova(const Moments *groups, int count);

typedef struct {
    double low, high, p;
    Reason reason;
} Tukey;

/** For a minus b, two of the groups of `fit`. */
Tukey tukey_kramer(const Anova *fit, Moments a, Moments b, RangeTables *tables);

typedef struct {
    double d;
    Reason reason;
} Cohen;

Cohen cohen_d(Moments a, Moments b);

typedef struct {
    double w, p;
    Reason reason;
} Shapiro;

/** Sorts `values`. */
Shapiro shapiro_wilk(double *values, ptrdiff_t size);

typedef struct {
    double difference, low, high, t, df, p;
    Reason reason;
} CorrectedT;

/** Nadeau and Bengio (2003), on differences between scores from 0 to 1, one per fold and repeat. */
CorrectedT corrected_t(const double *differences, ptrdiff_t count, double test_over_train);

/** Holm's adjustment in place. A NaN stays, and is no member of the family. */
void holm_adjust(double *p, ptrdiff_t count);
