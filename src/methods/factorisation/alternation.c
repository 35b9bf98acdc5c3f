#include "methods/factorisation/alternation.h"

#include <string.h>

#include "methods/factorisation/factors.h"

/* What a start and the diagnostics cost, roughly. */
enum { START_PASSES = 30 };

typedef struct {
    const AlternationScheme *scheme;
    Workspace space;
    Panels spectra;
    GPtrArray *fits; /* Alternation */
    Pace pace;
} Alternations;

static void alternation_free(gpointer item)
{
    Alternation *a = item;
    sparse_spectra_free(&a->sparse);
    workspace_free(&a->space);
    g_free(a->scales);
    g_free(a);
}

static void alternations_free(Alternations *all)
{
    g_ptr_array_unref(all->fits);
    workspace_free(&all->space);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Alternations, alternations_free)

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

static bool hold_spectra(Alternations *all, Alternation *a, View x, int k, Error *err)
{
    bool changes = all->scheme->changes_spectra;
    if (!changes && !sparse_spectra_init(&a->space, x, k, &a->sparse, err))
        return false;
    if (!a->sparse.start && !all->spectra.storage.data
        && !panels_copy(&all->space, x, NULL, &all->spectra, err))
        return false;
    a->original = &all->spectra;
    a->spectra = all->spectra;
    return !changes || panels_copy(&a->space, x, NULL, &a->spectra, err);
}

static bool start_fit(Alternations *all, Training train, const FitOrder *order, Error *err)
{
    g_auto(Matrix) w = {0}, h = {0};
    Alternation *a = g_malloc0(all->scheme->state_size);
    g_ptr_array_add(all->fits, a);
    *a = (Alternation){.space.precision = train.precision,
                       .most_iterations = train.iterations,
                       .scales = g_new(double, order->k),
                       .fit = order->fit};
    train.rng = order->rng;
    if (!all->scheme->start(&train, order->k, &w, &h, err)
        || !hold_spectra(all, a, train.spectra, order->k, err)
        || !factor_prepare(&a->space, view_of(&w), a->spectra.height, &a->w, err)
        || !factor_prepare(&a->space, view_of(&h), a->spectra.cols, &a->h, err)
        || !workspace_padded(&a->space, MAX(a->spectra.height, a->spectra.cols), order->k,
                             &a->spare, err))
        return false;
    factor_refresh_gram(&a->h);
    return true;
}

/* What fit f should fetch during its visit to panel p. Fits that share their spectra each take a
 * part of the `shared` next panel. Others fetch what the next visit needs. */
static Fetch fetch_during(const Alternations *all, Alternation *const *fits, int count, int f,
                          ptrdiff_t p, Fetch *shared)
{
    const Alternation *a = fits[f], *next = fits[f + 1 < count ? f + 1 : 0];
    if (a->sparse.start || a->spectra.cached)
        return NO_FETCH;
    if (!all->scheme->changes_spectra)
        return panels_share(&a->spectra, shared, count - f);
    if (f + 1 < count)
        return panels_fetch(&next->spectra, p, NULL);
    return panels_ahead(&next->spectra, p, a->pass.reads_original ? a->original : NULL);
}

static void visit(Alternation *a, ptrdiff_t p, Writing writing, Block w)
{
    if (a->pass.rule)
        a->pass.rule(a, p, w);
    if (a->sparse.start)
        sparse_pass_add(&a->sparse, p * a->spectra.height, w);
    else
        panels_correlate(&a->spectra, p, w, a->ahead, writing, a->h.target);
}

/* The fits have made equally many passes, so each runs in the direction that it would alone. */
static bool pass_together(Alternations *all, Alternation *const *fits, int count, Error *err)
{
    for (int f = 0; f < count; f++) {
        Alternation *a = fits[f];
        panels_turn(&a->spectra);
        if (a->sparse.start)
            sparse_pass_begin(&a->sparse, a->h.values);
    }
    const Panels *x = &fits[0]->spectra;
    for (ptrdiff_t visited = 0; visited < x->count; visited++) {
        ptrdiff_t p = panels_visit(x, visited);
        Fetch shared = x->storage.data ? panels_ahead(x, p, NULL) : NO_FETCH;
        for (int f = 0; f < count; f++) {
            Alternation *a = fits[f];
            Block w = block_rows(a->w.values, p * x->height, panels_rows(x, p));
            a->ahead = fetch_during(all, fits, count, f, p, &shared);
            visit(a, p, visited ? ACCUMULATE : OVERWRITE, w);
            if (!pace_continue(&all->pace, w, x->cols, err))
                return false;
        }
    }
    for (int f = 0; f < count; f++) {
        Alternation *a = fits[f];
        if (a->sparse.start)
            sparse_pass_end(&a->sparse, a->h.target);
        factor_refresh_gram(&a->w);
    }
    return true;
}

static bool iterate(Alternations *all, Error *err)
{
    int running = (int)all->fits->len;
    g_autofree Alternation **fits = g_memdup2(all->fits->pdata, sizeof(Alternation *) * running);
    while (running) {
        int count = running;
        if (!pass_together(all, fits, count, err))
            return false;
        running = 0;
        for (int f = 0; f < count; f++)
            if (all->scheme->advance(fits[f]))
                fits[running++] = fits[f];
    }
    return true;
}

Block alternation_target(Alternation *a, ptrdiff_t p)
{
    const Panels *x = &a->spectra;
    Block target = block_rows(a->w.target, 0, panels_rows(x, p));
    if (a->sparse.start) {
        /* A shorter last panel must not find an earlier one's rows as its padding. */
        memset(target.data, 0, sizeof(float) * target.stride * target.cols);
        sparse_pass_target(&a->sparse, p * x->height, target);
    } else {
        panels_combine(x, p, a->h.values, panels_share(x, &a->ahead, 2), target);
    }
    return target;
}

static bool finish_fit(const Method *method, const Alternation *a, View spectra, Error *err)
{
    fit_diagnose(a->fit, 0, ITERATIONS_RUN, a->iterations);
    g_auto(Matrix) w = {0}, h = {0};
    return block_to_matrix(a->w.values, &w, err) && block_to_matrix(a->h.values, &h, err)
           && factors_finish(method, spectra, view_of(&w), view_of(&h), a->fit, err);
}

bool alternation_fit(const AlternationScheme *scheme, const Training *train, const FitOrder *orders,
                     int count, Error *err)
{
    g_auto(Alternations)
        all = {.scheme = scheme,
               .space.precision = train->precision,
               .spectra = panels_cut(train->precision, train->spectra.rows, train->spectra.cols),
               .fits = g_ptr_array_new_with_free_func(alternation_free),
               .pace.monitor = train->monitor};
    bool ok = true;
    for (int f = 0; ok && f < count; f++)
        ok = start_fit(&all, *train, &orders[f], err);
    ok = ok && iterate(&all, err);
    for (int f = 0; ok && f < count; f++)
        ok = finish_fit(scheme->method, all.fits->pdata[f], train->spectra, err);
    return ok;
}

double alternation_cost(double points, double samples, double k, double iterations)
{
    double products = 2 * points * samples * (k + 0.5), small = 2.5 * (points + samples) * k * k;
    return (iterations + START_PASSES) * (3e-7 + 2e-11 * (products + small));
}
