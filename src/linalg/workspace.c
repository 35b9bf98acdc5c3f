#include "linalg/workspace.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/convert.h"

static bool take(Workspace *space, Block shape, Block *block, Error *err)
{
    size_t bytes = 0;
    if (g_size_checked_mul(&bytes, (size_t)shape.stride, (size_t)shape.cols)
        && g_size_checked_mul(&bytes, bytes, precision_bytes(shape.precision)))
        shape.data = aligned_block(bytes);
    if (!shape.data)
        return error_set(err, ERROR_SYSTEM, "not enough memory for a %td by %td matrix", shape.rows,
                         shape.cols);
    memset(shape.data, 0, bytes);
    if (!space->owned)
        space->owned = g_ptr_array_new_with_free_func(free);
    g_ptr_array_add(space->owned, shape.data);
    *block = shape;
    return true;
}

bool workspace_padded(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Block *block, Error *err)
{
    ptrdiff_t line = precision_line(space->precision), stride = (rows + line - 1) / line * line;
    return take(space, (Block){NULL, rows, cols, stride, space->precision}, block, err);
}

bool workspace_packed(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Block *block, Error *err)
{
    return take(space, (Block){NULL, rows, cols, rows, space->precision}, block, err);
}

bool workspace_copy(Workspace *space, View from, Block *block, Error *err)
{
    if (!workspace_padded(space, from.rows, from.cols, block, err))
        return false;
    block_assign(*block, from);
    return true;
}

void workspace_free(Workspace *space)
{
    g_clear_pointer(&space->owned, g_ptr_array_unref);
}

void block_assign(Block to, View from)
{
    assert(to.rows >= from.rows && to.cols >= from.cols);
    for (ptrdiff_t j = 0; j < from.cols; j++) {
        if (to.precision == PRECISION_SINGLE)
            DISPATCH(round_to_floats)(view_column(from, j), from.rows, block_at(to, 0, j));
        else
            memcpy(block_at(to, 0, j), view_column(from, j), sizeof(double) * from.rows);
    }
}

void block_widen(Block from, Matrix *to)
{
    assert(to->rows >= from.rows && to->cols >= from.cols);
    for (ptrdiff_t j = 0; j < from.cols; j++) {
        if (from.precision == PRECISION_SINGLE)
            DISPATCH(widen_to_doubles)(block_at(from, 0, j), from.rows, matrix_column(to, j));
        else
            memcpy(matrix_column(to, j), block_at(from, 0, j), sizeof(double) * from.rows);
    }
}

bool block_to_matrix(Block from, Matrix *to, Error *err)
{
    if (!matrix_alloc(to, from.rows, from.cols, err))
        return false;
    block_widen(from, to);
    return true;
}

double block_dot(Block a, Block b)
{
    assert(a.stride == b.stride && a.cols == b.cols && a.precision == b.precision);
    int count = (int)(a.stride * a.cols);
    return a.precision == PRECISION_SINGLE ? cblas_dsdot(count, a.data, 1, b.data, 1)
                                           : cblas_ddot(count, a.data, 1, b.data, 1);
}
