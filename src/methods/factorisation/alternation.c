#include "methods/factorisation/alternation.h"

#include "kernels/skinny.h"
#include "methods/factorisation/factors.h"

/* What a start and the diagnostics cost, roughly. */
enum { START_PASSES = 30 };

static bool factor_prepare(HeldFactor *factor, ptrdiff_t target_rows, Error *err)
{
    ptrdiff_t k = factor->values.cols;
    return matrix_alloc(&factor->gram, k, k, err)
           && matrix_alloc_padded(&factor->target, target_rows, k, err);
}

void factor_refresh_gram(HeldFactor *factor)
{
    View values = view_of(&factor->values);
    skinny_symmetric(values, values, block_of(&factor->gram));
}

static void factor_free(HeldFactor *factor)
{
    matrix_free(&factor->values);
    matrix_free(&factor->gram);
    matrix_free(&factor->target);
}

bool alternation_prepare(Alternation *a, const Training *train, Error *err)
{
    a->pace.monitor = train->monitor;
    if (!panels_copy(train->spectra, NULL, &a->spectra, err)
        || !factor_prepare(&a->w, a->spectra.height, err)
        || !factor_prepare(&a->h, a->spectra.cols, err))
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
        Block w = block_rows(&a->w.values, p * a->spectra.height, x.rows);
        if (rule)
            rule(context, p, w);
        skinny_correlate(block_view(x), block_view(w), panels_ahead(&a->spectra, p, SECOND_OF_TWO),
                         visited ? ACCUMULATE : OVERWRITE, block_of(&a->h.target));
        if (!pace_continue(&a->pace, x, w.cols, err))
            return false;
    }
    factor_refresh_gram(&a->w);
    return true;
}

View alternation_target(Alternation *a, ptrdiff_t p)
{
    Block x = panels_block(&a->spectra, p), target = block_rows(&a->w.target, 0, x.rows);
    skinny_combine_panel(block_view(x), view_of(&a->h.values),
                         panels_ahead(&a->spectra, p, FIRST_OF_TWO), target);
    return block_view(target);
}

bool alternation_finish(const Alternation *a, const Method *method, const Training *train,
                        int iterations, Fit *fit, Error *err)
{
    fit_diagnose(fit, 0, ITERATIONS_RUN, iterations);
    return factors_finish(method, train->spectra, view_of(&a->w.values), view_of(&a->h.values), fit,
                          err);
}

void alternation_free(Alternation *a)
{
    panels_free(&a->spectra);
    factor_free(&a->w);
    factor_free(&a->h);
}

double alternation_cost(double points, double samples, double k, double iterations)
{
    double products = 2 * points * samples * (k + 0.5), small = 2.5 * (points + samples) * k * k;
    return (iterations + START_PASSES) * (3e-7 + 2e-11 * (products + small));
}
