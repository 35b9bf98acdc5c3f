/* The Lagrangian solver, started from k-means. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

static bool start_centroids(const Training *train, int k, Matrix *w, Matrix *h, Error *err)
{
    return start_clusters(train, k, w, h, NULL, err);
}

const Method method_g_nmu = {
    .name = "g-nmu",
    .title = "global non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .alternation =
        &(const AlternationScheme){start_centroids, true, sizeof(Lagrangian), lagrangian_advance},
    .transform = factors_project,
};
