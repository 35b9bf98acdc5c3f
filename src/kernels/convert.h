/* Between doubles and floats. */
#pragma once

#include <stddef.h>

#include "kernels/isa.h"

KERNEL(void, round_to_floats, (const double *from, ptrdiff_t n, float *to));
KERNEL(void, widen_to_doubles, (const float *from, ptrdiff_t n, double *to));
