/* The blocking is that of Goto and van de Geijn (2008): spectra are interleaved in panels of LANES,
 * DEPTH points at a time, and a tile of products stays in registers. */
#include "kernels/cross.h"

#include "kernels/vec.h"

enum {
    DEPTH = BY_PRECISION(CROSS_SINGLE_DEPTH, CROSS_DEPTH),
    TILE_PANELS = 3,
    TILE_ROWS = TILE_PANELS * LANES,
    TILE_COLS = VEC_BYTES == 64 ? 8 : 4,
    PADDING = BY_PRECISION(48, 24), /* a multiple of both sides of a tile */
    BLOCK_ROWS =
        VEC_BYTES == 64 ? BY_PRECISION(384, 408) : 192 /* these stay in the second-level cache */
};

static ptrdiff_t padded(ptrdiff_t count)
{
    return (count + PADDING - 1) / PADDING * PADDING;
}

/* Padding repeats the last spectrum. */
static void pack(View x, const double *origin, Real *panels)
{
    for (ptrdiff_t first = 0; first < padded(x.cols); first += LANES) {
        const double *column[LANES];
        for (int l = 0; l < LANES; l++)
            column[l] = view_column(x, MIN(first + l, x.cols - 1));
        for (ptrdiff_t p = 0; p < x.rows; p++, panels += LANES) {
            /* The pieces are too short for the processor to foresee the next panel's. */
            __builtin_prefetch(view_column(x, MIN(first + LANES + p % LANES, x.cols - 1)) + p);
            double centre = origin ? origin[p] : 0;
            Vec v = {0};
            UNROLL
            for (int l = 0; l < LANES; l++)
                v[l] = (Real)(column[l][p] - centre);
            vec_store(panels, v);
        }
    }
}

/* As many doubles as a vector has lanes. */
typedef double Wide __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

INLINE void tile_add(const Real *a, const Real *b, ptrdiff_t depth, double *c, ptrdiff_t stride)
{
    Vec sum[TILE_COLS][TILE_PANELS];
    UNROLL
    for (int j = 0; j < TILE_COLS; j++) {
        UNROLL
        for (int i = 0; i < TILE_PANELS; i++) {
            sum[j][i] = (Vec){0};
            __builtin_prefetch(c + j * stride + i * LANES, 1);
        }
    }
    for (ptrdiff_t p = 0; p < depth; p++) {
        UNROLL
        for (int j = 0; j < TILE_COLS; j++) {
            Real weight = b[(j / LANES * depth + p) * LANES + j % LANES];
            UNROLL
            for (int i = 0; i < TILE_PANELS; i++)
                sum[j][i] = vec_add_product(sum[j][i], vec_fill(weight),
                                            vec_load(a + (i * depth + p) * LANES));
        }
    }
    UNROLL
    for (int j = 0; j < TILE_COLS; j++) {
        UNROLL
        for (int i = 0; i < TILE_PANELS; i++)
            *(Wide *)(c + j * stride + i * LANES) += __builtin_convertvector(sum[j][i], Wide);
    }
}

static void tile_add_at(const Real *a, const Real *b, ptrdiff_t depth, Matrix *product, ptrdiff_t i,
                        ptrdiff_t j)
{
    ptrdiff_t rows = MIN(TILE_ROWS, product->rows - i), cols = MIN(TILE_COLS, product->cols - j);
    if (rows == TILE_ROWS && cols == TILE_COLS) {
        tile_add(a, b, depth, matrix_column(product, j) + i, product->stride);
        return;
    }
    double edge[TILE_COLS * TILE_ROWS] = {0};
    tile_add(a, b, depth, edge, TILE_ROWS);
    for (ptrdiff_t c = 0; c < cols; c++)
        for (ptrdiff_t r = 0; r < rows; r++)
            matrix_column(product, j + c)[i + r] += edge[c * TILE_ROWS + r];
}

/* Rows `first` to `end` of the product, whose panels `a` holds. */
static void block_add(const Real *a, const Real *b, ptrdiff_t depth, ptrdiff_t first, ptrdiff_t end,
                      bool lower_only, Matrix *product)
{
    for (ptrdiff_t j = 0; j < (lower_only ? end : product->cols); j += TILE_COLS)
        for (ptrdiff_t i = first; i < end; i += TILE_ROWS)
            if (!lower_only || i + TILE_ROWS > j)
                tile_add_at(a + (i - first) * depth, b + (j - j % LANES) * depth + j % LANES, depth,
                            product, i, j);
}

static void mirror_lower(Matrix *m)
{
    for (ptrdiff_t first = 0; first < m->cols; first += PADDING)
        for (ptrdiff_t i = first + 1; i < m->rows; i++)
            for (ptrdiff_t j = first; j < MIN(first + PADDING, i); j++)
                matrix_column(m, i)[j] = matrix_column(m, j)[i];
}

bool PER_ISA(cross_into)(View a, View b, const double *origin, const Monitor *monitor,
                         Matrix *product, Error *err)
{
    assert(a.rows == b.rows && product->rows == a.cols && product->cols == b.cols);
    bool same = a.data == b.data && a.cols == b.cols && a.stride == b.stride;
    ptrdiff_t b_width = padded(b.cols), a_width = same ? 0 : MIN(padded(a.cols), BLOCK_ROWS);
    g_auto(Matrix) room = {0};
    ptrdiff_t most_depth = MIN(DEPTH, a.rows);
    if (!matrix_alloc(&room, most_depth, (b_width + a_width) / BY_PRECISION(2, 1), err))
        return false;
    Real *b_panels = (Real *)room.data, *a_panels = b_panels + most_depth * b_width;

    for (ptrdiff_t p = 0; p < a.rows; p += DEPTH) {
        ptrdiff_t depth = MIN(DEPTH, a.rows - p);
        const double *shift = origin ? origin + p : NULL;
        pack(view_rows(b, p, depth), shift, b_panels);
        for (ptrdiff_t first = 0; first < a.cols; first += BLOCK_ROWS) {
            ptrdiff_t count = MIN(BLOCK_ROWS, a.cols - first);
            if (!monitor_continue(monitor, err))
                return false;
            if (!same)
                pack(view_rows(view_columns(a, first, count), p, depth), shift, a_panels);
            block_add(same ? b_panels + first * depth : a_panels, b_panels, depth, first,
                      first + count, same, product);
        }
    }
    if (same)
        mirror_lower(product);
    return true;
}
