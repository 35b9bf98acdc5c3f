/* Underapproximation of all sources at once, by Lagrangian relaxation (Gillis and Glineur 2010).
 * L-NMU and G-NMU differ only in their start. */
#pragma once

#include "methods/factorisation/alternation.h"

#define LAGRANGIAN_REFERENCE                                                                       \
    "Gillis N, Glineur F (2010). Using underapproximations for sparse nonnegative matrix "         \
    "factorization. Pattern Recognition 43(4):1676-1687."

/** Method.fit, from the start in a->w.values and a->h.values. */
MUST_USE bool lagrangian_fit(Alternation *a, const Method *method, const Training *train, Fit *fit,
                             Error *err);
double lagrangian_cost(double points, double samples, double k, double iterations);
