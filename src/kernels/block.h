/* What the factorisations' kernels work on. They read and write whole vectors, so each column must
 * be followed by zeros up to a whole cache line, as workspace_padded leaves it. The kernels keep
 * those zeros. The blocks of one call have the same precision.
 *
 * They run for a fraction of a microsecond, and copying a structure into a call stalls the
 * processor for a good part of that. So they take pointers, from wrappers that take values. */
#pragma once

#include "core/matrix.h"
#include "kernels/precision.h"

/** A column-major matrix of floats or doubles. Borrows its values, and may change them. */
typedef struct {
    void *data;
    ptrdiff_t rows, cols, stride;
    Precision precision;
} Block;

static inline Block block_of(Matrix *m)
{
    return (Block){m->data, m->rows, m->cols, m->stride, PRECISION_DOUBLE};
}

static inline void *block_at(Block b, ptrdiff_t i, ptrdiff_t j)
{
    return (char *)b.data + (i + j * b.stride) * precision_bytes(b.precision);
}

static inline double block_get(Block b, ptrdiff_t i, ptrdiff_t j)
{
    ptrdiff_t at = i + j * b.stride;
    return b.precision == PRECISION_SINGLE ? (double)((float *)b.data)[at] : ((double *)b.data)[at];
}

static inline void block_set(Block b, ptrdiff_t i, ptrdiff_t j, double value)
{
    if (b.precision == PRECISION_SINGLE)
        ((float *)b.data)[i + j * b.stride] = (float)value;
    else
        ((double *)b.data)[i + j * b.stride] = value;
}

static inline Block block_rows(Block b, ptrdiff_t first, ptrdiff_t count)
{
    assert(first % MATRIX_ALIGN == 0 && first + count <= b.rows);
    return (Block){block_at(b, first, 0), count, b.cols, b.stride, b.precision};
}

static inline Block block_columns(Block b, ptrdiff_t first, ptrdiff_t count)
{
    assert(first >= 0 && count >= 0 && first + count <= b.cols);
    return (Block){block_at(b, 0, first), b.rows, count, b.stride, b.precision};
}
