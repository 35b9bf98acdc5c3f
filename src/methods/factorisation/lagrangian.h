/* Underapproximation of all sources at once, by Lagrangian relaxation (Gillis and Glineur 2010).
 * L-NMU and G-NMU differ only in their start. */
#pragma once

#include "methods/factorisation/alternation.h"

#define LAGRANGIAN_REFERENCE                                                                       \
    "Gillis N, Glineur F (2010). Using underapproximations for sparse nonnegative matrix "         \
    "factorization. Pattern Recognition 43(4):1676-1687."

/** An iteration sweeps W and H twice, and steps the multipliers before the first sweep. */
typedef struct {
    Alternation a;
    double step; /* of the next pass; 0 for none */
    bool second_sweep;
} Lagrangian;

/** AlternationScheme.advance */
bool lagrangian_advance(Alternation *a);
double lagrangian_cost(double points, double samples, double k, double iterations);
