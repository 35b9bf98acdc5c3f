#include "methods/factorisation/alternation.h"

#include "kernels/skinny.h"
#include "methods/factorisation/factors.h"

/* What a start and the diagnostics cost, roughly. */
enum { START_PASSES = 30 };

static bool factor_prepare(Workspace *space, View start, ptrdiff_t target_rows, HeldFactor *factor,
                           Error *err)
{
    return workspace_copy(space, start, &factor->values, err)
           && workspace_packed(space, start.cols, start.cols, &factor->gram, err)
           && workspace_padded(space, target_rows, start.cols, &factor->target, err);
}

void factor_refresh_gram(HeldFactor *factor)
{
    skinny_symmetric(factor->values, factor->values, factor->gram);
}

bool alternation_start(Alternation *a, Start *start, const Training *train, int k, Error *err)
{
    g_auto(Matrix) w = {0}, h = {0};
    a->space.precision = train->precision;
    a->pace.monitor = train->monitor;
    if (!start(train, k, &w, &h, err)
        || !panels_copy(&a->space, train->spectra, NULL, &a->spectra, err)
        || !factor_prepare(&a->space, view_of(&w), a->spectra.height, &a->w, err)
        || !factor_prepare(&a->space, view_of(&h), a->spectra.cols, &a->h, err))
        return false;
    factor_refresh_gram(&a->h);
    return alternation_pass(a, NULL, NULL, err);
}

bool alternation_pass(Alternation *a, PanelRule *rule, void *context, Error *err)
{
    panels_turn(&a->spectra);
    for (ptrdiff_t visited = 0; visited < a->spectra.count; visited++) {
        ptrdiff_t p = panels_visit(&a->spectra, visited);
        Block x = panels_block(&a->spectra, p);
        Block w = block_rows(a->w.values, p * a->spectra.height, x.rows);
        a->reader = ONLY_PRODUCT;
        if (rule)
            rule(context, p, w);
        skinny_correlate(x, w, panels_ahead(&a->spectra, p, a->reader),
                         visited ? ACCUMULATE : OVERWRITE, a->h.target);
        if (!pace_continue(&a->pace, x, w.cols, err))
            return false;
    }
    factor_refresh_gram(&a->w);
    return true;
}

Block alternation_target(Alternation *a, ptrdiff_t p)
{
    Block x = panels_block(&a->spectra, p), target = block_rows(a->w.target, 0, x.rows);
    skinny_combine_panel(x, a->h.values, panels_ahead(&a->spectra, p, FIRST_OF_TWO), target);
    a->reader = SECOND_OF_TWO;
    return target;
}

bool alternation_finish(const Alternation *a, const Method *method, const Training *train,
                        int iterations, Fit *fit, Error *err)
{
    fit_diagnose(fit, 0, ITERATIONS_RUN, iterations);
    g_auto(Matrix) w = {0}, h = {0};
    return block_to_matrix(a->w.values, &w, err) && block_to_matrix(a->h.values, &h, err)
           && factors_finish(method, train->spectra, view_of(&w), view_of(&h), fit, err);
}

void alternation_free(Alternation *a)
{
    workspace_free(&a->space);
}

double alternation_cost(double points, double samples, double k, double iterations)
{
    double products = 2 * points * samples * (k + 0.5), small = 2.5 * (points + samples) * k * k;
    return (iterations + START_PASSES) * (3e-7 + 2e-11 * (products + small));
}
