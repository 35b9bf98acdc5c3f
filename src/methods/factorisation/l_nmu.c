/* The Lagrangian solver, started from the singular vectors. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

static bool l_nmu_fit(const Training *train, const FitOrder *orders, int count, Error *err)
{
    static const AlternationScheme scheme = {&method_l_nmu, start_nndsvd, true, sizeof(Lagrangian),
                                             lagrangian_advance};
    return alternation_fit(&scheme, train, orders, count, err);
}

const Method method_l_nmu = {
    .name = "l-nmu",
    .title = "Lagrangian non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW | DETERMINISTIC | USES_GRAM | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .fit_together = l_nmu_fit,
    .transform = factors_project,
};
