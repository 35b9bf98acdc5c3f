#include "kernels/updates.h"

#include "kernels/tile.h"

static const Real LEAST_ENTRY = (Real)1e-16, LEAST_DIVISOR = (Real)1e-30;

enum { SWEEP_SPAN = 8 };

/* Column k of f, for `span` vectors from row i. */
INLINE void sweep_tile(int span, Block f, const Real *gram, const Real *target, ptrdiff_t k,
                       Real scale, Vec *gradient, ptrdiff_t i)
{
    Vec left[SWEEP_SPAN];
    EACH (s, span)
        left[s] = vec_load(target + i + s * LANES);
    /* The column that was updated last is read last, so that the wait for it is short. */
    for (ptrdiff_t l = k + 1; l < f.cols; l++)
        EACH (s, span)
            left[s] -= gram[l] * vec_load(column_of(f, l) + i + s * LANES);
    for (ptrdiff_t l = 0; l < k; l++)
        EACH (s, span)
            left[s] -= gram[l] * vec_load(column_of(f, l) + i + s * LANES);

    Real *own = column_of(f, k) + i;
    if (gradient) {
        Vec sum = {0};
        EACH (s, span) {
            Vec now = vec_load(own + s * LANES), slope = gram[k] * now - left[s];
            sum += vec_max(vec_where(now != 0, slope), -slope);
        }
        *gradient += sum;
    }
    if (scale > 0)
        EACH (s, span)
            vec_store(own + s * LANES, scale * vec_positive(left[s]));
}

void PER_ISA(update_sweep)(const Block *factor, const Block *gram, const Block *target,
                           double ridge, double *gradient)
{
    Block f = *factor;
    Vec sum = {0};
    for (ptrdiff_t k = 0; k < f.cols; k++) {
        const Real *weights = column_of(*gram, k);
        const Real *aim = column_of(*target, k);
        Real divisor = weights[k] + (Real)ridge, scale = divisor > REAL_MIN ? 1 / divisor : 0;
        for (ptrdiff_t i = 0, left = vec_count(f.rows); left > 0;) {
            int span = tile_size(left, SWEEP_SPAN);
            WITH_CONSTANT(span, SWEEP_SPAN, sweep_tile, f, weights, aim, k, scale,
                          gradient ? &sum : NULL, i)
            i += span * LANES;
            left -= span;
        }
    }
    if (gradient)
        *gradient += (double)vec_sum(sum);
}

INLINE void multiply_vector(Real *f, const Real *up, const Real *down, Multiplying by, Vec least)
{
    Vec above = vec_positive(vec_load(up)),
        below = vec_max(vec_fill(LEAST_DIVISOR), vec_load(down));
    if (by == BY_ROOT)
        vec_store(f, vec_max(least, vec_load(f) * vec_root_of_ratio(above, below)));
    else
        vec_store(f, vec_max(least, vec_load(f) * (above / below)));
}

void PER_ISA(update_multiply)(const Block *factor, const Block *up, const Block *down,
                              Multiplying by)
{
    Block f = *factor;
    ptrdiff_t last = (vec_count(f.rows) - 1) * LANES;
    Vec least = vec_fill(LEAST_ENTRY),
        least_last = vec_where(vec_first_lanes(f.rows - last), least);
    for (ptrdiff_t k = 0; k < f.cols; k++) {
        Real *own = column_of(f, k);
        const Real *above = column_of(*up, k), *below = column_of(*down, k);
        for (ptrdiff_t i = 0; i < last; i += LANES)
            multiply_vector(own + i, above + i, below + i, by, least);
        multiply_vector(own + last, above + last, below + last, by, least_last);
    }
}

void PER_ISA(update_scale)(const Block *factor, const double *scales)
{
    Block f = *factor;
    for (ptrdiff_t k = 0; k < f.cols; k++) {
        Real *own = column_of(f, k), scale = (Real)scales[k];
        for (ptrdiff_t i = 0; i < f.rows; i += LANES)
            vec_store(own + i, scale * vec_load(own + i));
    }
}

void PER_ISA(update_add)(const Block *factor, const Block *more)
{
    Block f = *factor;
    for (ptrdiff_t k = 0; k < f.cols; k++) {
        Real *own = column_of(f, k), *other = column_of(*more, k);
        for (ptrdiff_t i = 0; i < f.rows; i += LANES)
            vec_store(own + i, vec_load(own + i) + vec_load(other + i));
    }
}

void PER_ISA(update_split)(const Block *m, const Block *negative)
{
    for (ptrdiff_t k = 0; k < m->cols; k++) {
        Real *above = column_of(*m, k), *below = column_of(*negative, k);
        for (ptrdiff_t i = 0, rows = m->rows; i < rows; i += LANES) {
            Vec value = vec_load(above + i);
            vec_store(above + i, vec_positive(value));
            vec_store(below + i, vec_positive(-value));
        }
    }
}
