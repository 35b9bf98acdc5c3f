/* NMF by hierarchical alternating least squares (Cichocki and Phan 2009), with scikit-learn's
 * stopping rule. */
#include "methods/factorisation/alternation.h"
#include "methods/factorisation/factors.h"
#include "methods/factorisation/starts.h"

static const double TOLERANCE = 1e-4;

typedef struct {
    Alternation a;
    double gradient, first_gradient; /* an iteration's sum of its projected magnitudes */
} Hals;

static void sweep(Hals *hals, Block f, const HeldFactor *other, Block target)
{
    update_sweep(f, other->gram, target, 0, &hals->gradient);
}

static void update_w(Alternation *a, ptrdiff_t p, Block w)
{
    sweep((Hals *)a, w, &a->h, alternation_target(a, p));
}

static bool advance(Alternation *a)
{
    Hals *hals = (Hals *)a;
    if (a->iterations == 1)
        hals->first_gradient = hals->gradient;
    bool converged = a->iterations > 0 && hals->gradient <= TOLERANCE * hals->first_gradient;
    if (converged || a->iterations == a->most_iterations) {
        fit_diagnose(a->fit, 0, CONVERGED, converged);
        return false;
    }
    a->iterations++;
    hals->gradient = 0;
    sweep(hals, a->h.values, &a->w, a->h.target);
    factor_refresh_gram(&a->h);
    a->pass.rule = update_w;
    return true;
}

static bool hals_fit(const Training *train, const FitOrder *orders, int count, Error *err)
{
    static const AlternationScheme scheme = {&method_nmf_hals, start_nndsvd, false, sizeof(Hals),
                                             advance};
    return alternation_fit(&scheme, train, orders, count, err);
}

const Method method_nmf_hals = {
    .name = "nmf-hals",
    .title = "non-negative matrix factorisation by hierarchical alternating least squares",
    .reference =
        "Cichocki A, Phan A-H (2009). Fast local algorithms for large scale nonnegative "
        "matrix and tensor factorizations. IEICE Transactions on Fundamentals E92-A(3):708-721.",
    .version = 1,
    .traits = MIXES | DETERMINISTIC | USES_GRAM | ALLOWS_SINGLE,
    .iterations = 200,
    .cost = alternation_cost,
    .fit_together = hals_fit,
    .transform = factors_project,
};
