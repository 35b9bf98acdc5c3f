/* The multipliers L appear only in Y = X - L, so Y is all that is kept: it takes the place of the
 * spectra in the Alternation. Their step is put off until the next iteration visits each panel. */
#include "methods/factorisation/lagrangian.h"

#include <math.h>

#include "kernels/multipliers.h"

/* Keeps divisions finite, and is what an emptied source restarts from. */
static const double TINY = 1e-16;

static double squared_length(const HeldFactor *f, ptrdiff_t k)
{
    return block_get(f->gram, k, k);
}

static void sweep(Block f, const HeldFactor *other, Block target)
{
    update_sweep(f, other->gram, target, TINY, NULL);
}

/* Refills the columns that a sweep emptied. True if there were any. */
static bool revive(HeldFactor *f)
{
    bool revived = false;
    for (ptrdiff_t k = 0; k < f->values.cols; k++) {
        if (squared_length(f, k) != 0)
            continue;
        for (ptrdiff_t i = 0; i < f->values.rows; i++)
            block_set(f->values, i, k, TINY);
        revived = true;
    }
    return revived;
}

/* Multiplies W by <X, WH> / |WH|^2. */
static void scale_start(Alternation *a)
{
    double *scales = a->scales;
    const HeldFactor *h = &a->h;
    ptrdiff_t k = h->values.cols;
    double overlap = block_dot(h->target, h->values);
    double squares = block_dot(a->w.gram, h->gram);
    for (ptrdiff_t c = 0; c < k; c++)
        scales[c] = squares > 0 ? overlap / squares : 1;
    update_scale(a->w.values, scales);
}

/* Gives each source the length of its coefficients. w.gram is not read before it is refreshed. */
static void balance(Alternation *a)
{
    double *scales = a->scales;
    ptrdiff_t k = a->h.values.cols;
    for (ptrdiff_t c = 0; c < k; c++)
        scales[c] = sqrt(sqrt(squared_length(&a->h, c) / squared_length(&a->w, c)));
    update_scale(a->w.values, scales);
    for (ptrdiff_t c = 0; c < k; c++)
        scales[c] = 1 / scales[c];
    update_scale(a->h.values, scales);
    for (ptrdiff_t c = 0; c < k; c++)
        for (ptrdiff_t r = 0; r < k; r++)
            block_set(a->h.gram, r, c, block_get(a->h.gram, r, c) * (scales[r] * scales[c]));
}

/* Steps panel p's multipliers, and returns its rows of Y H'. */
static Block step_multipliers(Alternation *a, double step, ptrdiff_t p, Block w)
{
    const Panels *y = &a->spectra;
    Block own = panels_block(y, p), limit = panels_block(a->original, p), h = a->h.values;
    if (y->transposed) {
        multipliers_step(own, limit, h, w, step, panels_share(y, &a->ahead, 3), (Block){0});
        return alternation_target(a, p);
    }
    Block target = block_rows(a->w.target, 0, w.rows);
    multipliers_step(own, limit, w, h, step, panels_share(y, &a->ahead, 2), target);
    return target;
}

static void update_w(Alternation *a, ptrdiff_t p, Block w)
{
    double step = ((const Lagrangian *)a)->step;
    sweep(w, &a->h, step > 0 ? step_multipliers(a, step, p, w) : alternation_target(a, p));
}

static void update_h(Alternation *a)
{
    sweep(a->h.values, &a->w, a->h.target);
    factor_refresh_gram(&a->h);
    if (revive(&a->h))
        factor_refresh_gram(&a->h);
}

bool lagrangian_advance(Alternation *a)
{
    Lagrangian *own = (Lagrangian *)a;
    if (a->pass.rule && revive(&a->w)) {
        a->pass = (AlternationPass){0};
        return true;
    }
    if (a->iterations == 0)
        scale_start(a);
    else
        update_h(a);
    if (own->second_sweep)
        balance(a);
    own->second_sweep = a->iterations > 0 && !own->second_sweep;
    if (!own->second_sweep && a->iterations == a->most_iterations)
        return false;
    own->step = own->second_sweep || a->iterations == 0 ? 0 : 1.0 / MAX(1, a->iterations - 1);
    a->iterations += !own->second_sweep;
    a->pass = (AlternationPass){update_w, own->step > 0};
    return true;
}

double lagrangian_cost(double points, double samples, double k, double iterations)
{
    return alternation_cost(points, samples, k, 2.5 * iterations);
}
