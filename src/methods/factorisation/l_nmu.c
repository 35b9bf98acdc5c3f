/* The Lagrangian solver, started from the singular vectors. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

static bool l_nmu_fit(const Training *train, int k, Fit *fit, Error *err)
{
    g_auto(Alternation) a = {0};
    return start_nndsvd(train, k, &a.w.values, &a.h.values, err)
           && lagrangian_fit(&a, &method_l_nmu, train, fit, err);
}

const Method method_l_nmu = {
    .name = "l-nmu",
    .title = "Lagrangian non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW | DETERMINISTIC,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .fit = l_nmu_fit,
    .transform = factors_project,
};
