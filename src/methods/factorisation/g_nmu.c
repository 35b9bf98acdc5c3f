/* The Lagrangian solver, started from k-means. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

static bool start_centroids(const Training *train, int k, Matrix *w, Matrix *h, Error *err)
{
    return start_clusters(train, k, w, h, NULL, err);
}

static bool g_nmu_fit(const Training *train, int k, Fit *fit, Error *err)
{
    return lagrangian_fit(&method_g_nmu, start_centroids, train, k, fit, err);
}

const Method method_g_nmu = {
    .name = "g-nmu",
    .title = "global non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .fit = g_nmu_fit,
    .transform = factors_project,
};
