/* Underapproximation of all sources at once, by Lagrangian relaxation (Gillis and Glineur 2010).
 * L-NMU and G-NMU differ only in their start. */
#pragma once

#include "methods/factorisation/alternation.h"

#define LAGRANGIAN_REFERENCE                                                                       \
    "Gillis N, Glineur F (2010). Using underapproximations for sparse nonnegative matrix "         \
    "factorization. Pattern Recognition 43(4):1676-1687."

/** Method.fit, given the start. */
MUST_USE bool lagrangian_fit(const Method *method, Start *start, const Training *train, int k,
                             Fit *fit, Error *err);
double lagrangian_cost(double points, double samples, double k, double iterations);
