/* The Lagrangian solver, started from k-means. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

static bool start_centroids(const Training *train, int k, Matrix *w, Matrix *h, Error *err)
{
    return start_clusters(train, k, w, h, NULL, err);
}

static bool g_nmu_fit(const Training *train, const FitOrder *orders, int count, Error *err)
{
    static const AlternationScheme scheme = {&method_g_nmu, start_centroids, true,
                                             sizeof(Lagrangian), lagrangian_advance};
    return alternation_fit(&scheme, train, orders, count, err);
}

const Method method_g_nmu = {
    .name = "g-nmu",
    .title = "global non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .fit_together = g_nmu_fit,
    .transform = factors_project,
};
