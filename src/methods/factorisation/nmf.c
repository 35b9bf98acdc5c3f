/* NMF by multiplicative updates (Lee and Seung 2001). */
#include "kernels/skinny.h"
#include "methods/factorisation/alternation.h"
#include "methods/factorisation/factors.h"
#include "methods/factorisation/starts.h"

static void multiply(Alternation *a, Block f, const HeldFactor *other, Block target)
{
    Block fitted = block_rows(a->spare, 0, f.rows);
    skinny_combine(NULL, f, other->gram, fitted);
    update_multiply(f, target, fitted, BY_RATIO);
}

static void update_w(Alternation *a, ptrdiff_t p, Block w)
{
    multiply(a, w, &a->h, alternation_target(a, p));
}

static bool advance(Alternation *a)
{
    if (a->iterations == a->most_iterations)
        return false;
    a->iterations++;
    multiply(a, a->h.values, &a->w, a->h.target);
    factor_refresh_gram(&a->h);
    a->pass.rule = update_w;
    return true;
}

static bool nmf_fit(const Training *train, const FitOrder *orders, int count, Error *err)
{
    static const AlternationScheme scheme = {&method_nmf, start_nndsvd, false, sizeof(Alternation),
                                             advance};
    return alternation_fit(&scheme, train, orders, count, err);
}

const Method method_nmf = {
    .name = "nmf",
    .title = "non-negative matrix factorisation by multiplicative updates",
    .reference = "Lee DD, Seung HS (2001). Algorithms for non-negative matrix factorization. "
                 "Advances in Neural Information Processing Systems 13:556-562.",
    .version = 1,
    .traits = MIXES | DETERMINISTIC | USES_GRAM | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = alternation_cost,
    .fit_together = nmf_fit,
    .transform = factors_project,
};
