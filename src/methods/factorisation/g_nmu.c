/* The Lagrangian solver, started from k-means. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

static bool g_nmu_fit(const Training *train, int k, Fit *fit, Error *err)
{
    g_auto(Alternation) a = {0};
    return start_clusters(train, k, &a.w.values, &a.h.values, NULL, err)
           && lagrangian_fit(&a, &method_g_nmu, train, fit, err);
}

const Method method_g_nmu = {
    .name = "g-nmu",
    .title = "global non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .fit = g_nmu_fit,
    .transform = factors_project,
};
