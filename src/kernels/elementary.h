/* Elementary functions of arrays, in place. A value's result does not depend on its position. */
#pragma once

#include <stddef.h>

#include "kernels/isa.h"

/** For x up to 700. Below -300 the result is 0, so that products of results stay normal. */
KERNEL(void, exp_each, (double *x, ptrdiff_t n));
/** To an absolute error of about 2e-16. */
KERNEL(void, tanh_each, (double *x, ptrdiff_t n));
