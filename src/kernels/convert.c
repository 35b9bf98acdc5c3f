#include "kernels/convert.h"

#include "kernels/vec.h"

typedef float Floats __attribute__((vector_size(VEC_BYTES / 2), aligned(4), may_alias));

void PER_ISA(round_to_floats)(const double *from, ptrdiff_t n, float *to)
{
    ptrdiff_t i = 0;
    for (; i + LANES <= n; i += LANES)
        *(Floats *)(to + i) = __builtin_convertvector(vec_load(from + i), Floats);
    for (; i < n; i++)
        to[i] = (float)from[i];
}

void PER_ISA(widen_to_doubles)(const float *from, ptrdiff_t n, double *to)
{
    ptrdiff_t i = 0;
    for (; i + LANES <= n; i += LANES)
        vec_store(to + i, __builtin_convertvector(*(const Floats *)(from + i), Vec));
    for (; i < n; i++)
        to[i] = from[i];
}
