/* Recursive non-negative matrix underapproximation. */
#include "methods/factorisation/factors.h"
#include "methods/recursive/rank_one_lagrangian.h"

static bool r_nmu_solve(RankOne *problem, Error *err)
{
    return rank_one_lagrangian(problem, (LagrangianRules){.relaxation = 0.5, .most = 1}, err);
}

static bool r_nmu_fit(const Training *train, int k, Fit *fit, Error *err)
{
    RankOneSolver solver = {.solve = r_nmu_solve};
    return recursion_fit(&method_r_nmu, solver, train, k, fit, err);
}

static double r_nmu_cost(double points, double samples, double k, double iterations)
{
    return recursion_cost(points, samples, k, iterations, 0.6);
}

const Method method_r_nmu = {
    .name = "r-nmu",
    .title = "recursive non-negative matrix underapproximation",
    .reference = "Gillis N, Glineur F (2010). Using underapproximations for sparse nonnegative "
                 "matrix factorization. Pattern Recognition 43(4):1676-1687.",
    .version = 1,
    .traits = MIXES | TAKES_RAW | NESTED_IN_K | DETERMINISTIC | ALLOWS_SINGLE,
    .iterations = 5000,
    .cost = r_nmu_cost,
    .fit = r_nmu_fit,
    .transform = factors_project,
};
