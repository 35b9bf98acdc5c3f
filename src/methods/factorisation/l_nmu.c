/* The Lagrangian solver, started from the singular vectors. */
#include "methods/factorisation/factors.h"
#include "methods/factorisation/lagrangian.h"
#include "methods/factorisation/starts.h"

const Method method_l_nmu = {
    .name = "l-nmu",
    .title = "Lagrangian non-negative matrix underapproximation",
    .reference = LAGRANGIAN_REFERENCE,
    .version = 1,
    .traits = MIXES | TAKES_RAW | DETERMINISTIC | USES_GRAM | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = lagrangian_cost,
    .alternation =
        &(const AlternationScheme){start_nndsvd, true, sizeof(Lagrangian), lagrangian_advance},
    .transform = factors_project,
};
