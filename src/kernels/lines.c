#include "kernels/lines.h"

#include "kernels/unfused.h"

/* A row's entries lie far apart and are gathered one by one, so the narrowest vector is enough. */
typedef Real Narrow __attribute__((vector_size(16)));
typedef BY_PRECISION(int, long long) NarrowMask __attribute__((vector_size(16)));
enum { WIDTH = sizeof(Narrow) / sizeof(Real) };

INLINE Narrow gather(const Real *from, ptrdiff_t stride, ptrdiff_t j)
{
    Narrow v = {0};
    UNROLL
    for (int l = 0; l < WIDTH; l++)
        v[l] = from[(j + l) * stride];
    return v;
}

INLINE void scatter(Real *to, ptrdiff_t stride, ptrdiff_t j, Narrow v)
{
    UNROLL
    for (int l = 0; l < WIDTH; l++)
        to[(j + l) * stride] = v[l];
}

INLINE Narrow product(Narrow a, Narrow b)
{
    Narrow result = a * b;
    KEEP_UNFUSED(result);
    return result;
}

INLINE Narrow choose(NarrowMask first, Narrow a, Narrow b)
{
    return (Narrow)((first & (NarrowMask)a) | (~first & (NarrowMask)b));
}

/* Y = min(R, Z + S R) */
INLINE Narrow caught_up(Line line, ptrdiff_t j)
{
    Narrow r = gather(line.residual, line.stride, j);
    Narrow y = gather(line.state, line.stride, j) + product((Real)line.steps - (Narrow){0}, r);
    return choose(y < r, y, r);
}

static void exchange(Real *a, Real *b, ptrdiff_t stride, ptrdiff_t count)
{
    for (ptrdiff_t at = 0; at < count * stride; at += stride) {
        Real kept = a[at];
        a[at] = b[at];
        b[at] = kept;
    }
}

void PER_ISA(line_exchange)(const Line *a, const Line *b)
{
    exchange(a->residual, b->residual, a->stride, a->count);
    exchange(a->state, b->state, a->stride, a->count);
}

INLINE double score(Line line, const Real *unit)
{
    Narrow sums = {0};
    for (ptrdiff_t j = 0; j < line.active; j += WIDTH)
        sums += product(gather(unit, 1, j), caught_up(line, j));
    Real sum = sums[0];
    for (int l = 1; l < WIDTH; l++)
        sum += sums[l];
    return (double)sum;
}

double PER_ISA(line_score)(const Line *line, const void *unit)
{
    Line column = *line;
    column.stride = 1; /* a constant, so that a column is read by vectors */
    return line->stride == 1 ? score(column, unit) : score(*line, unit);
}

LineSquares PER_ISA(line_squares)(const Line *line)
{
    LineSquares sums = {DBL_MIN, DBL_MIN};
    for (ptrdiff_t j = 0; j < line->count; j += WIDTH) {
        Narrow r = gather(line->residual, line->stride, j);
        Narrow y = j < line->active ? gather(line->state, line->stride, j) : caught_up(*line, j);
        Narrow yy = product(y, y), rr = product(r, r);
        Narrow size = choose(yy > rr, yy, rr), rise = choose(y < r, rr, (Narrow){0});
        UNROLL
        for (int l = 0; l < WIDTH; l++) {
            sums.size += (double)size[l];
            sums.rise += (double)rise[l];
        }
    }
    return sums;
}

void PER_ISA(line_activate)(const Line *line)
{
    for (ptrdiff_t j = 0; j < line->active; j += WIDTH)
        scatter(line->state, line->stride, j, caught_up(*line, j));
}

void PER_ISA(line_deactivate)(const Line *line)
{
    Narrow steps = (Real)line->steps - (Narrow){0};
    for (ptrdiff_t j = 0; j < line->active; j += WIDTH)
        scatter(line->state, line->stride, j,
                gather(line->state, line->stride, j)
                    - product(steps, gather(line->residual, line->stride, j)));
}
