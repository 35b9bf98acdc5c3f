/* Sparse non-negative matrix underapproximation: R-NMU with an L1 penalty on each source. */
#include "methods/factorisation/factors.h"
#include "methods/recursive/rank_one_lagrangian.h"

enum { PENALTY, FEWEST, MOST };

static bool s_nmu_check(const double *options, Error *err)
{
    if (options[PENALTY] >= 1)
        return error_set(err, ERROR_INPUT, "sparsity must be below 1");
    return options[FEWEST] < options[MOST]
           || error_set(err, ERROR_INPUT, "min-support must be below max-support");
}

static bool s_nmu_solve(RankOne *problem, Error *err)
{
    const double *options = problem->train->options;
    LagrangianRules rules = {.relaxation = 0.95,
                             .sparsity = options[PENALTY],
                             .fewest = options[FEWEST],
                             .most = options[MOST]};
    return rank_one_lagrangian(problem, rules, err);
}

static bool s_nmu_fit(const Training *train, int k, Fit *fit, Error *err)
{
    RankOneSolver solver = {.solve = s_nmu_solve};
    return recursion_fit(&method_s_nmu, solver, train, k, fit, err);
}

static double s_nmu_cost(double points, double samples, double k, double iterations)
{
    return recursion_cost(points, samples, k, iterations, 0.4);
}

const Method method_s_nmu = {
    .name = "s-nmu",
    .title = "sparse non-negative matrix underapproximation",
    .reference = "Gillis N, Plemmons RJ (2013). Sparse nonnegative matrix underapproximation and "
                 "its application to hyperspectral image analysis. Linear Algebra and its "
                 "Applications.",
    .version = 1,
    .traits = MIXES | TAKES_RAW | NESTED_IN_K | DETERMINISTIC | ALLOWS_SINGLE,
    .iterations = 5000,
    .options = {[PENALTY] = {.name = "sparsity",
                             .fallback = 0.2,
                             .high = 1,
                             .help = "The L1 penalty, as a share of a source's largest point"},
                [FEWEST] = {.name = "min-support",
                            .fallback = 0.01,
                            .high = 1,
                            .help = "The penalty falls while at most this share of a source's "
                                    "points is non-zero"},
                [MOST] = {.name = "max-support",
                          .fallback = 1,
                          .high = 1,
                          .help = "The penalty rises while more than this share is non-zero"}},
    .check = s_nmu_check,
    .cost = s_nmu_cost,
    .fit = s_nmu_fit,
    .transform = factors_project,
};
