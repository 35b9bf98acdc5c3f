/* Two-sided tests on mid-ranks (docs/methods/statistics.md). NaN is a blank; other values must be
 * finite.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "analysis/stats/reasons.h"

typedef struct {
    const double *values;
    ptrdiff_t size;
} Sample;

typedef struct {
    double statistic, p;
    double least_p; /* that samples of this size can give */
    bool exact;     /* counted, rather than from the normal approximation */
    Reason reason;  /* with NO_DIFFERENCES p is 1 all the same */
} RankTest;

/** The statistic is the U of `a`. Each sample needs a value. */
RankTest mann_whitney(Sample a, Sample b);

/** The statistic sums the ranks of the pairs where `a` is the larger. `pairs` receives the number
 * of nonzero differences. */
RankTest wilcoxon(Sample a, Sample b, ptrdiff_t *pairs);

enum { FRIEDMAN_MOST_GROUPS = 1 << 14 };

typedef struct {
    double chi2, df, p;
    ptrdiff_t blocks;
    Reason reason;
} Friedman;

/** A block is a position at which every group has a value. `mean_ranks` receives one per group, 1
 * for the lowest; NaN without blocks. */
Friedman friedman(const Sample *groups, int count, double *mean_ranks);
