#include "methods/factorisation/factors.h"

#include <math.h>
#include <string.h>

#include "kernels/misfit.h"
#include "kernels/project.h"
#include "linalg/dense.h"
#include "linalg/nnls.h"

/* Relative to the spectra for a component, and to its source's length for a point. */
static const double NEGLIGIBLE = 1e-12;
static const double RANK_CUTOFF = 1e-10;

typedef struct {
    int index;
    double length; /* of its source as fitted */
    double weight; /* |w||h|, or zero if dead */
} Component;

static int heavier_first(const void *a, const void *b)
{
    const Component *x = a, *y = b;
    return x->weight > y->weight ? -1 : x->weight < y->weight ? 1 : x->index - y->index;
}

static double frobenius_norm(View x)
{
    double squares = 0;
    for (ptrdiff_t j = 0; j < x.cols; j++)
        squares += dense_dot(view_column(x, j), view_column(x, j), x.rows);
    return sqrt(squares);
}

static Component component_measure(View w, View h_transposed, int index, double total)
{
    double length = dense_norm(view_column(w, index), w.rows);
    double weight = length * dense_norm(view_column(h_transposed, index), h_transposed.rows);
    return (Component){index, length, weight <= NEGLIGIBLE * total ? 0 : weight};
}

static void diagnose(const Method *method, View sources, const Component *components,
                     const Misfit *misfits, double total, Fit *fit)
{
    double zeros = 0, dead = 0, scale = total > 0 ? 1 / total : 0;
    for (int k = 1; k <= sources.cols; k++) {
        const double *source = view_column(sources, k - 1);
        for (ptrdiff_t i = 0; i < sources.rows; i++)
            zeros += fabs(source[i]) <= NEGLIGIBLE;
        dead += components[k - 1].weight == 0;
        if (k < sources.cols && !(method->traits & NESTED_IN_K))
            continue;
        fit_diagnose(fit, k, RECONSTRUCTION_ERROR, scale * sqrt(misfits[k - 1].squares));
        if (method->traits & TAKES_RAW)
            fit_diagnose(fit, k, VIOLATION, scale * sqrt(misfits[k - 1].overshoot));
        fit_diagnose(fit, k, SPARSITY, zeros / (double)(k * sources.rows));
        fit_diagnose(fit, k, DEAD_COMPONENTS, dead);
    }
}

bool factors_finish(const Method *method, View spectra, View w, View h_transposed, Fit *fit,
                    Error *err)
{
    int count = (int)w.cols;
    double total = frobenius_norm(spectra);
    g_autofree Component *components = g_new0(Component, count);
    g_autofree Misfit *misfits = g_new0(Misfit, count);
    g_auto(Matrix) sources = {0}, weights = {0};
    if (!matrix_alloc(&sources, w.rows, count, err)
        || !matrix_alloc(&weights, spectra.cols, count, err))
        return false;

    for (int k = 0; k < count; k++) {
        components[k] = component_measure(w, h_transposed, k, total);
        if (!isfinite(total) || !isfinite(components[k].weight))
            return error_set(err, ERROR_NUMERIC, "the values overflowed; normalise the spectra");
    }
    if (!(method->traits & NESTED_IN_K))
        qsort(components, count, sizeof *components, heavier_first);
    for (int k = 0; k < count; k++) {
        const double *fitted = view_column(w, components[k].index);
        for (ptrdiff_t i = 0; components[k].weight > 0 && i < w.rows; i++)
            matrix_column(&sources, k)[i] = fitted[i] / components[k].length;
        const double *h = view_column(h_transposed, components[k].index);
        for (ptrdiff_t j = 0; j < spectra.cols; j++)
            matrix_column(&weights, k)[j] = components[k].length * h[j];
    }

    DISPATCH(misfits_measure)(spectra, view_of(&sources), view_of(&weights), misfits);
    diagnose(method, view_of(&sources), components, misfits, total, fit);
    fit_put(fit, "source", &sources);
    return true;
}

static bool least_squares(View sources, View spectra, Matrix *features, Error *err)
{
    g_auto(Matrix) inverse = {0}, axes = {0};
    if (!dense_pseudo_inverse(sources, RANK_CUTOFF, &inverse, err)
        || !matrix_transpose(view_of(&inverse), &axes, err))
        return false;
    /* The SVD leaves rounding residue for a dead source, which the LDA would scale up. */
    for (ptrdiff_t k = 0; k < sources.cols; k++)
        if (dense_norm(view_column(sources, k), sources.rows) == 0)
            memset(matrix_column(&axes, k), 0, sizeof(double) * axes.rows);
    return project(view_of(&axes), NULL, spectra, features, err);
}

bool factors_project(const Fit *fit, const Cases *cases, int k, Matrix *features, Error *err)
{
    View sources = view_columns(fit_part(fit, "source"), 0, k);
    return fit->non_negative ? nnls_solve(sources, cases->spectra, features, err)
                             : least_squares(sources, cases->spectra, features, err);
}
