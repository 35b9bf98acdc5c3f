#include "methods/factorisation/sparse_spectra.h"

#include <string.h>

/* With three sources the dense products are as fast at this share; with eight, at twice it. */
static const double MOST_NONZERO_SHARE = 0.16;

/* Counts each row's nonzeros in start[row + 1]. False as soon as they are too many. */
static bool count_nonzeros(View x, ptrdiff_t *start)
{
    double left = MOST_NONZERO_SHARE * (double)(x.rows * x.cols);
    for (ptrdiff_t j = 0; j < x.cols && left >= 0; j++) {
        ptrdiff_t count = 0;
        for (ptrdiff_t i = 0; i < x.rows; i++) {
            start[i + 1] += view_column(x, j)[i] != 0;
            count += view_column(x, j)[i] != 0;
        }
        left -= (double)count;
    }
    return left >= 0;
}

bool sparse_spectra_init(Workspace *space, View x, int k, SparseSpectra *sparse, Error *err)
{
    g_autofree ptrdiff_t *start = g_new0(ptrdiff_t, x.rows + 1);
    if (space->precision != PRECISION_SINGLE || !count_nonzeros(x, start))
        return true;
    for (ptrdiff_t i = 0; i < x.rows; i++)
        start[i + 1] += start[i];
    sparse->entries = g_try_new(Nonzero, start[x.rows] + 1);
    if (!sparse->entries)
        return error_set(err, ERROR_SYSTEM, "not enough memory for %td nonzeros", start[x.rows]);
    g_autofree ptrdiff_t *next = g_memdup2(start, sizeof *start * x.rows);
    for (int j = 0; j < x.cols; j++)
        for (ptrdiff_t i = 0; i < x.rows; i++)
            if (view_column(x, j)[i] != 0)
                sparse->entries[next[i]++] = (Nonzero){j, (float)view_column(x, j)[i]};
    sparse->start = g_steal_pointer(&start);
    int height = (k + NONZERO_SOURCES - 1) / NONZERO_SOURCES * NONZERO_SOURCES;
    return workspace_packed(space, height, x.cols, &sparse->h, err)
           && workspace_packed(space, height, x.cols, &sparse->products, err);
}

void sparse_spectra_free(SparseSpectra *sparse)
{
    g_clear_pointer(&sparse->start, g_free);
    g_clear_pointer(&sparse->entries, g_free);
}

/* Copies `rows` by `cols` floats to their transpose. */
static void transpose(Block from, ptrdiff_t rows, ptrdiff_t cols, Block to)
{
    for (ptrdiff_t j = 0; j < cols; j++)
        for (ptrdiff_t i = 0; i < rows; i++)
            ((float *)to.data)[j + i * to.stride] = ((float *)from.data)[i + j * from.stride];
}

void sparse_pass_begin(SparseSpectra *sparse, Block h_transposed)
{
    transpose(h_transposed, h_transposed.rows, h_transposed.cols, sparse->h);
    memset(sparse->products.data, 0, sizeof(float) * sparse->products.rows * sparse->products.cols);
}

void sparse_pass_target(const SparseSpectra *sparse, ptrdiff_t first, Block target)
{
    DISPATCH(nonzeros_combine)
    ((NonzeroRows){sparse->start + first, sparse->entries}, &sparse->h, &target);
}

void sparse_pass_add(SparseSpectra *sparse, ptrdiff_t first, Block w)
{
    DISPATCH(nonzeros_correlate)
    ((NonzeroRows){sparse->start + first, sparse->entries}, &w, &sparse->products);
}

void sparse_pass_end(const SparseSpectra *sparse, Block target)
{
    transpose(sparse->products, target.cols, target.rows, target);
}
