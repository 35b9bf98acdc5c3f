#include "kernels/skinny.h"

#include "kernels/tile.h"

/* Each tile of the factor's columns sweeps x once, and fetches an even share. */
INLINE Fetch fetch_for_tile(Fetch *fetch, Block x, ptrdiff_t columns_left)
{
    return fetch_take(fetch, (columns_left + TILE_RANK - 1) / TILE_RANK,
                      x.rows * x.cols * (ptrdiff_t)sizeof(Real));
}

/* `span` vectors of rows by `rank` columns of the product, starting at row i. */
INLINE void combine_tile(int span, int rank, const Real *base, Block x, Block factor, Fetch *fetch,
                         Block out, ptrdiff_t i)
{
    ASSUME(span <= tile_span(rank, TILE_SPAN));
    Vec sum[TILE_RANK][TILE_SPAN];
    EACH (k, rank)
        EACH (s, span)
            sum[k][s] = (Vec){0};
    if (base)
        EACH (k, rank)
            EACH (s, span)
                sum[k][s] = vec_load(base + k * out.stride + i + s * LANES);
    const Real *column = column_of(x, 0) + i, *weight = factor.data;
    for (ptrdiff_t left = x.cols; left > 0; left--) {
        Vec part[TILE_SPAN];
        EACH (s, span)
            part[s] = vec_held(vec_load(column + s * LANES));
        fetch_beside(fetch, span * VEC_BYTES);
        EACH (k, rank)
            EACH (s, span)
                sum[k][s] += part[s] * weight[k * factor.stride];
        ADVANCE(column, x.stride);
        ADVANCE(weight, 1);
    }
    EACH (k, rank)
        EACH (s, span)
            vec_store(column_of(out, k) + i + s * LANES, sum[k][s]);
}

INLINE void combine_rank(int rank, Fetch fetch, const Real *base, Block x, Block factor, Block out)
{
    for (ptrdiff_t i = 0, left = vec_count(x.rows); left > 0;) {
        int span = tile_size(left, tile_span(rank, TILE_SPAN));
        WITH_CONSTANT(span, TILE_SPAN, combine_tile, rank, base, x, factor, &fetch, out, i)
        i += span * LANES;
        left -= span;
    }
}

PER_RANK(combine_rank, TILE_RANK,
         (Fetch fetch, const Real *base, const Block *x, const Block *factor, const Block *out),
         base, *x, *factor, *out)

void PER_ISA(skinny_combine)(const void *base, const Block *x, const Block *factor, Fetch fetch,
                             const Block *out)
{
    assert(x->cols == factor->rows && out->rows == x->rows && out->cols == factor->cols);
    for (ptrdiff_t k = 0, rank = 0; k < factor->cols; k += rank) {
        rank = tile_size(factor->cols - k, TILE_RANK);
        Block some = block_columns(*factor, k, rank);
        Block products = block_columns(*out, k, rank);
        combine_rank_for[rank](fetch_for_tile(&fetch, *x, factor->cols - k),
                               base ? (const Real *)base + k * out->stride : NULL, x, &some,
                               &products);
    }
}

/* The inner products of `span` columns of x, starting at j, with `rank` columns of the factor. */
INLINE void correlate_tile(int span, int rank, Block x, Block factor, Fetch *fetch, Writing writing,
                           Block out, ptrdiff_t j)
{
    ASSUME(span <= tile_span(rank, VEC_SUMS));
    Vec sum[TILE_RANK][VEC_SUMS] = {0};
    const Real *own = column_of(x, j), *other = factor.data;
    for (ptrdiff_t left = x.rows; left > 0; left -= LANES) {
        Vec part[VEC_SUMS];
        EACH (s, span)
            part[s] = vec_held(vec_load(own + s * x.stride));
        fetch_beside(fetch, span * VEC_BYTES);
        EACH (k, rank) {
            Vec across = vec_held(vec_load(other + k * factor.stride));
            EACH (s, span)
                sum[k][s] += part[s] * across;
        }
        ADVANCE(own, LANES);
        ADVANCE(other, LANES);
    }
    EACH (k, rank)
        vec_store_sums(column_of(out, k) + j, sum[k], span, writing == ACCUMULATE);
}

INLINE void correlate_rank(int rank, Fetch fetch, Block x, Block factor, Writing writing, Block out)
{
    for (ptrdiff_t j = 0; j < x.cols;) {
        int span = tile_size(x.cols - j, tile_span(rank, VEC_SUMS));
        WITH_CONSTANT(span, VEC_SUMS, correlate_tile, rank, x, factor, &fetch, writing, out, j)
        j += span;
    }
}

PER_RANK(correlate_rank, TILE_RANK,
         (Fetch fetch, const Block *x, const Block *factor, Writing writing, const Block *out), *x,
         *factor, writing, *out)

void PER_ISA(skinny_correlate)(const Block *x, const Block *factor, Fetch fetch, Writing writing,
                               const Block *out)
{
    assert(x->rows == factor->rows && out->rows == x->cols && out->cols == factor->cols);
    for (ptrdiff_t k = 0, rank = 0; k < factor->cols; k += rank) {
        rank = tile_size(factor->cols - k, TILE_RANK);
        Block some = block_columns(*factor, k, rank);
        Block products = block_columns(*out, k, rank);
        correlate_rank_for[rank](fetch_for_tile(&fetch, *x, factor->cols - k), x, &some, writing,
                                 &products);
    }
}

/* The rows of a triangle of side `rank` whose sums fit the registers together. */
INLINE int triangle_span(int rank)
{
    return rank <= TILE_RANK - 2 ? rank : tile_span(TILE_RANK, VEC_SUMS);
}

/* The first triangle_span rows and columns of the symmetric product's last `rank`. */
INLINE void triangle_tile(int rank, Block a, Block b, Block out)
{
    enum { MOST = TILE_RANK * TILE_RANK / 2 + VEC_SUMS };
    Vec sum[MOST] = {0};
    Real total[MOST];
    int span = triangle_span(rank), count = span * rank - span * (span - 1) / 2;
    ptrdiff_t j = a.cols - rank;
    for (ptrdiff_t i = 0; i < a.rows; i += LANES) {
        Vec part[TILE_RANK];
        EACH (s, span)
            part[s] = vec_held(vec_load(column_of(a, j + s) + i));
        int place = 0;
        EACH (k, rank) {
            Vec across = vec_held(vec_load(column_of(b, j + k) + i));
            EACH (s, span)
                if (s <= k)
                    sum[place++] += part[s] * across;
        }
    }
    EACH (group, (count + VEC_SUMS - 1) / VEC_SUMS)
        vec_store_sums(total + group * VEC_SUMS, sum + group * VEC_SUMS, VEC_SUMS, false);
    int place = 0;
    EACH (k, rank)
        EACH (s, span)
            if (s <= k)
                column_of(out, j + k)[j + s] = column_of(out, j + s)[j + k] = total[place++];
}

void PER_ISA(skinny_symmetric)(const Block *a, const Block *b, const Block *out)
{
    ptrdiff_t j = 0, n = a->cols;
    for (int span = triangle_span(TILE_RANK); n - j > TILE_RANK; j += span) {
        Block rows = block_columns(*a, j, span), columns = block_columns(*b, j, n - j);
        Block strip = {column_of(*out, j) + j, span, n - j, out->stride, out->precision};
        PER_ISA(skinny_correlate)(&rows, &columns, NO_FETCH, OVERWRITE, &strip);
        for (ptrdiff_t row = j; row < j + span; row++)
            for (ptrdiff_t column = row + 1; column < n; column++)
                column_of(*out, row)[column] = column_of(*out, column)[row];
    }
    for (; j < n; j += triangle_span(n - j))
        WITH_CONSTANT(n - j, TILE_RANK, triangle_tile, *a, *b, *out)
}
