/* Products of a matrix that is mostly zeros with a factor of few columns, in floats. A row of the
 * factor is one vector, so each nonzero takes one multiply-add for up to eight sources. */
#pragma once

#include "kernels/block.h"

enum { NONZERO_SOURCES = 8 };

typedef struct {
    int column;
    float value;
} Nonzero;

/** Row i is entries[start[i]] up to entries[start[i + 1]]. */
typedef struct {
    const ptrdiff_t *start;
    const Nonzero *entries;
} NonzeroRows;

/* `turned` is the transpose of a factor with a row for each column of x. Its stride is a multiple
 * of NONZERO_SOURCES. The rows of x are those of `out` or `factor`. */

/** out = x * transpose(turned) */
KERNEL(void, nonzeros_combine, (NonzeroRows x, const Block *turned, const Block *out));
/** turned += transpose(factor) * x */
KERNEL(void, nonzeros_correlate, (NonzeroRows x, const Block *factor, const Block *turned));
