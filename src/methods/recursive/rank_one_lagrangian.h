/* The Lagrangian rank-one solver of R-NMU (Gillis and Glineur 2010), with the L1 penalty that
 * S-NMU adds (Gillis and Plemmons 2013). */
#pragma once

#include "methods/recursive/recursion.h"

typedef struct {
    double relaxation;   /* multiplies the multipliers when a step finds nothing */
    double sparsity;     /* the penalty mu starts at this share of the largest score */
    double fewest, most; /* mu adapts to keep the share of non-zero points between these */
} LagrangianRules;

MUST_USE bool rank_one_lagrangian(RankOne *problem, LagrangianRules rules, Error *err);
