/* The update rules of the factorisations. A factor has one column per source, so H is held
 * transposed. See kernels/block.h for the padding, and for why the kernels take pointers. */
#pragma once

#include "kernels/block.h"
#include "kernels/precision.h"

typedef enum { BY_RATIO, BY_ROOT } Multiplying;

TYPED_KERNEL(void, update_sweep,
             (const Block *f, const Block *gram, const Block *target, double ridge,
              double *gradient));
TYPED_KERNEL(void, update_multiply,
             (const Block *f, const Block *up, const Block *down, Multiplying by));
TYPED_KERNEL(void, update_scale, (const Block *f, const double *scales));
TYPED_KERNEL(void, update_add, (const Block *f, const Block *more));
TYPED_KERNEL(void, update_split, (const Block *m, const Block *negative));

/** One pass of exact coordinate descent over the columns of f >= 0, towards f * gram = target.
 * Divides by the diagonal plus `ridge`, and skips a column where that is zero. If `gradient` is
 * not NULL, adds the magnitudes of the projected gradient to it. */
static inline void update_sweep(Block f, Block gram, Block target, double ridge, double *gradient)
{
    TYPED_DISPATCH(f.precision, update_sweep)(&f, &gram, &target, ridge, gradient);
}

/** Multiplies each entry of f by up / down, or by its square root. None falls below 1e-16. */
static inline void update_multiply(Block f, Block up, Block down, Multiplying by)
{
    TYPED_DISPATCH(f.precision, update_multiply)(&f, &up, &down, by);
}

/** Multiplies column k of f by scales[k]. */
static inline void update_scale(Block f, const double *scales)
{
    TYPED_DISPATCH(f.precision, update_scale)(&f, scales);
}

/** Adds the same rows of `more` to f, to the end of its last vector. */
static inline void update_add(Block f, Block more)
{
    TYPED_DISPATCH(f.precision, update_add)(&f, &more);
}

/** Leaves the positive part of m in m, and puts that of -m in `negative`. */
static inline void update_split(Block m, Block negative)
{
    TYPED_DISPATCH(m.precision, update_split)(&m, &negative);
}
