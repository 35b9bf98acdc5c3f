#include "methods/recursive/rank_one_lagrangian.h"

#include "methods/recursive/screening.h"

enum { REVIEW_PERIOD = 32 };

typedef struct {
    RankOne *problem;
    LagrangianRules rules;
    Screen rows, columns;
    double penalty;           /* mu */
    bool reviews, unfinished; /* this iteration deactivates lines; the next should go on */
} Solver;

static void solver_free(Solver *solver)
{
    screen_free(&solver->rows);
    screen_free(&solver->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Solver, solver_free)

static double largest_row_score(Solver *solver)
{
    const Side *rows = &solver->problem->rows;
    double largest = 0;
    screen_activate_all(&solver->rows);
    for (ptrdiff_t i = 0; i < rows->count; i++)
        largest = MAX(largest, block_get(rows->score, i, 0));
    return largest;
}

/* False if no point scores above zero, which leaves w as it was. */
static bool update_source(Solver *solver)
{
    Side *rows = &solver->problem->rows;
    screen_check(&solver->rows, solver->penalty);
    Direction w = recursion_direction(rows, solver->penalty);
    if (w.length == 0) {
        double largest = largest_row_score(solver);
        w = recursion_direction(rows, 0.99 * largest);
        if (w.length == 0)
            return false;
        solver->penalty = 0.99 * largest;
    }
    if (solver->reviews)
        solver->unfinished |= screen_review(&solver->rows, solver->penalty);
    drift_advance(&solver->columns.moves, w.moved);

    double points = (double)solver->problem->train->spectra.rows;
    if (w.nonzeros <= solver->rules.fewest * points)
        solver->penalty *= 0.95;
    else if (w.nonzeros > solver->rules.most * points)
        solver->penalty *= 1.05;
    return true;
}

/* As w'Y h > 0 for the old h >= 0, the new h is zero only by rounding. The old one then stays. */
static bool update_coefficients(Solver *solver, double step)
{
    RankOne *problem = solver->problem;
    screen_check(&solver->columns, 0);
    recursion_pass(problem, PASS_LAGRANGIAN, step);
    drift_advance(&solver->rows.steps, step);
    drift_advance(&solver->columns.steps, step);
    Direction h = recursion_direction(&problem->columns, 0);
    if (h.length > 0)
        problem->weight = h.length;
    if (solver->reviews)
        solver->unfinished |= screen_review(&solver->columns, 0);
    drift_advance(&solver->rows.moves, h.moved);
    return h.length > 0;
}

static void relax(Solver *solver)
{
    screen_activate_all(&solver->rows);
    screen_activate_all(&solver->columns);
    recursion_pass(solver->problem, PASS_LAGRANGIAN_RELAX, solver->rules.relaxation);
}

bool rank_one_lagrangian(RankOne *problem, LagrangianRules rules, Error *err)
{
    g_auto(Solver) solver = {.problem = problem,
                             .rules = rules,
                             .rows = screen_new(problem, &problem->rows, &problem->columns),
                             .columns = screen_new(problem, &problem->columns, &problem->rows)};
    recursion_pass(problem, PASS_LAGRANGIAN_START, 0);
    solver.penalty = rules.sparsity * largest_row_score(&solver);
    for (int t = 1, last = problem->train->iterations; t <= last; t++) {
        solver.reviews = (t % REVIEW_PERIOD == 0 || solver.unfinished) && last - t >= REVIEW_PERIOD
                         && !problem->is_signed;
        solver.unfinished = false;
        if (!update_source(&solver) || !update_coefficients(&solver, 1 / (t + 1.0)))
            relax(&solver);
        if (!recursion_continue(problem, err))
            return false;
    }
    return true;
}
