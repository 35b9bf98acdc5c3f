#include "kernels/elementary.h"

#include "kernels/vec_math.h"

INLINE Vec hyperbolic_tangent(Vec x)
{
    return 1 - 2 / (vec_exp(2 * x, FULL_DEGREE) + 1);
}

INLINE void each(Vec (*function)(Vec), double *x, ptrdiff_t n)
{
    ptrdiff_t whole = n - n % LANES;
    for (ptrdiff_t i = 0; i < whole; i += LANES)
        vec_store(x + i, function(vec_load(x + i)));
    Vec tail = function(vec_load_first(x + whole, n - whole));
    for (ptrdiff_t i = whole; i < n; i++)
        x[i] = tail[i - whole];
}

void PER_ISA(exp_each)(double *x, ptrdiff_t n)
{
    each(vec_exp_fully, x, n);
}

void PER_ISA(tanh_each)(double *x, ptrdiff_t n)
{
    each(hyperbolic_tangent, x, n);
}
