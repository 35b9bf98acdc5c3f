/* Semi-NMF (Ding, Li and Jordan 2010): signed sources, H >= 0. The best W for a given H is XA with
 * A = H' pinv(HH'), so the iterations need only the Gram matrix. H is held transposed. */
#include "kernels/skinny.h"
#include "kernels/updates.h"
#include "linalg/small_inverse.h"
#include "methods/factorisation/convex.h"
#include "methods/factorisation/factors.h"
#include "methods/factorisation/gram_product.h"
#include "methods/factorisation/starts.h"

static const double RANK_CUTOFF = 1e-12;

typedef struct {
    GramProduct gram;
    Matrix a, h;
    Matrix up, down;                    /* n by k */
    Matrix positive, negative, inverse; /* k by k */
} Semi;

static bool semi_init(Semi *s, const Training *train, int k, Error *err)
{
    ptrdiff_t n = train->spectra.cols;
    return start_clusters(train, k, NULL, &s->h, NULL, err)
           && gram_product_init(&s->gram, train, k, err) && matrix_alloc_padded(&s->a, n, k, err)
           && matrix_alloc_padded(&s->up, n, k, err) && matrix_alloc_padded(&s->down, n, k, err)
           && matrix_alloc_padded(&s->positive, k, k, err)
           && matrix_alloc_padded(&s->negative, k, k, err) && matrix_alloc(&s->inverse, k, k, err);
}

static void semi_free(Semi *s)
{
    Matrix *all[] = {&s->a, &s->h, &s->up, &s->down, &s->positive, &s->negative, &s->inverse};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        matrix_free(all[i]);
    gram_product_free(&s->gram);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Semi, semi_free)

static bool update_a(Semi *s, Error *err)
{
    View h = view_of(&s->h);
    skinny_symmetric(h, h, block_of(&s->positive));
    if (!small_inverse(&s->positive, RANK_CUTOFF, &s->inverse, err))
        return false;
    skinny_combine(NULL, h, view_of(&s->inverse), block_of(&s->a));
    return true;
}

static bool update_h(Semi *s, Error *err)
{
    View h = view_of(&s->h);
    if (!gram_product(&s->gram, &s->a, &s->up, err)) /* X'W */
        return false;
    skinny_symmetric(view_of(&s->a), view_of(&s->up), block_of(&s->positive)); /* W'W */
    update_split(block_of(&s->up), block_of(&s->down));
    update_split(block_of(&s->positive), block_of(&s->negative));
    skinny_combine(s->up.data, h, view_of(&s->negative), block_of(&s->up));
    skinny_combine(s->down.data, h, view_of(&s->positive), block_of(&s->down));
    update_multiply(block_of(&s->h), view_of(&s->up), view_of(&s->down), BY_ROOT);
    return true;
}

static bool semi_nmf_fit(const Training *train, int k, Fit *fit, Error *err)
{
    g_auto(Semi) s = {0};
    if (!semi_init(&s, train, k, err))
        return false;
    for (int t = 0; t < train->iterations; t++)
        if (!update_a(&s, err) || !update_h(&s, err))
            return false;
    return convex_finish(&method_semi_nmf, train, view_of(&s.a), view_of(&s.h), fit, err);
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
    .traits = MIXES | SIGNED | USES_GRAM,
    .iterations = 5000,
    .cost = semi_nmf_cost,
    .fit = semi_nmf_fit,
    .transform = factors_project,
};
