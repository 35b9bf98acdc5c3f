/* Semi-NMF (Ding, Li and Jordan 2010): signed sources, H >= 0. The best W for a given H is XA with
 * A = H' pinv(HH'), so the iterations need only the Gram matrix. H is held transposed. */
#include "kernels/skinny.h"
#include "kernels/updates.h"
#include "linalg/small_inverse.h"
#include "methods/factorisation/convex.h"
#include "methods/factorisation/factors.h"
#include "methods/factorisation/gram_product.h"
#include "methods/factorisation/starts.h"

static const double rank_cutoffs[] = {[PRECISION_DOUBLE] = 1e-12, [PRECISION_SINGLE] = 1e-6};

typedef struct {
    Workspace space;
    GramProduct gram;
    Block a, h;
    Block up, down;                    /* n by k */
    Block positive, negative, inverse; /* k by k */
    Matrix wide, wide_inverse;         /* HH' is inverted in doubles */
} Semi;

static bool semi_init(Semi *s, const Training *train, int k, Error *err)
{
    ptrdiff_t n = train->spectra.cols;
    Workspace *space = &s->space;
    g_auto(Matrix) h = {0};
    return start_clusters(train, k, NULL, &h, NULL, err)
           && workspace_copy(space, view_of(&h), &s->h, err)
           && gram_product_init(space, &s->gram, train, k, err)
           && workspace_padded(space, n, k, &s->a, err)
           && workspace_padded(space, n, k, &s->up, err)
           && workspace_padded(space, n, k, &s->down, err)
           && workspace_padded(space, k, k, &s->positive, err)
           && workspace_padded(space, k, k, &s->negative, err)
           && workspace_packed(space, k, k, &s->inverse, err) && matrix_alloc(&s->wide, k, k, err)
           && matrix_alloc(&s->wide_inverse, k, k, err);
}

static void semi_free(Semi *s)
{
    workspace_free(&s->space);
    matrix_free(&s->wide);
    matrix_free(&s->wide_inverse);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Semi, semi_free)

static bool update_a(Semi *s, Error *err)
{
    Block h = s->h;
    skinny_symmetric(h, h, s->positive);
    block_widen(s->positive, &s->wide);
    if (!small_inverse(&s->wide, rank_cutoffs[h.precision], &s->wide_inverse, err))
        return false;
    block_assign(s->inverse, view_of(&s->wide_inverse));
    skinny_combine(NULL, h, s->inverse, s->a);
    return true;
}

static bool update_h(Semi *s, Error *err)
{
    Block h = s->h;
    if (!gram_product(&s->gram, s->a, s->up, err)) /* X'W */
        return false;
    skinny_symmetric(s->a, s->up, s->positive); /* W'W */
    update_split(s->up, s->down);
    update_split(s->positive, s->negative);
    skinny_combine(s->up.data, h, s->negative, s->up);
    skinny_combine(s->down.data, h, s->positive, s->down);
    update_multiply(s->h, s->up, s->down, BY_ROOT);
    return true;
}

static bool semi_nmf_fit(const Training *train, int k, Fit *fit, Error *err)
{
    g_auto(Semi) s = {.space.precision = train->precision};
    if (!semi_init(&s, train, k, err))
        return false;
    for (int t = 0; t < train->iterations; t++)
        if (!update_a(&s, err) || !update_h(&s, err))
            return false;
    return convex_finish(&method_semi_nmf, train, s.a, s.h, fit, err);
}

static double semi_nmf_cost(double points, double samples, double k, double iterations)
{
    return gram_product_cost(points, samples, k, 1.3 * iterations);
}

const Method method_semi_nmf = {
    .name = "semi-nmf",
    .title = "semi-non-negative matrix factorisation",
    .reference = CONVEX_REFERENCE,
    .version = 1,
    .traits = MIXES | SIGNED | USES_GRAM | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = semi_nmf_cost,
    .fit = semi_nmf_fit,
    .transform = factors_project,
};
