#include "methods/projection/principal.h"

#include <math.h>
#include <string.h>

#include "kernels/cross.h"
#include "kernels/project.h"
#include "linalg/dense.h"
#include "linalg/eigen.h"
#include "methods/projection/embedding.h"

/* Gower (1966). Centring inner products cancels digits, so more of the result is noise. */
static bool from_gram(const Training *train, int k, Principal *p, Error *err)
{
    g_auto(Matrix) centred = {0};
    if (!matrix_copy(train->gram, &centred, err)
        || !embedding_centre(NULL, &centred, &p->origin, err)
        || !eigen_leading(view_of(&centred), k, train->monitor, &p->squares, &p->scores, err)
        || !matrix_copy(view_of(&p->scores), &p->axes, err))
        return false;
    for (ptrdiff_t j = 0; j < centred.cols; j++) {
        p->total += view_column(train->gram, j)[j];
        p->centred_total += matrix_column(&centred, j)[j];
    }
    p->alive = embedding_alive(&p->squares, 1e-15 * p->total);
    embedding_dual_axes(&p->squares, p->alive, &p->axes);
    return true;
}

/* The mean and the sums of squares, in one pass through memory. */
static bool find_mean(View x, Principal *p, Error *err)
{
    enum { PANEL = 8 };
    if (!matrix_alloc(&p->origin, x.rows, 1, err))
        return false;
    double share[PANEL], squares[PANEL], unused[PANEL];
    for (int j = 0; j < PANEL; j++)
        share[j] = 1 / (double)x.cols;
    for (ptrdiff_t first = 0; first < x.cols; first += PANEL) {
        View panel = view_columns(x, first, MIN(PANEL, x.cols - first));
        DISPATCH(cross_accumulate)(panel, NULL, (View){share, 1, panel.cols, 1}, &p->origin);
        DISPATCH(cross_summarise)(panel, squares, unused);
        for (ptrdiff_t j = 0; j < panel.cols; j++)
            p->total += squares[j];
    }
    p->centred_total =
        p->total - (double)x.cols * dense_dot(p->origin.data, p->origin.data, x.rows);
    return true;
}

static bool from_spectra(const Training *train, int k, Principal *p, Error *err)
{
    Singular svd = {0};
    if (!find_mean(train->spectra, p, err)
        || !singular_leading_distributed(train->distribution, train->spectra, p->origin.data, k,
                                         train->monitor, &svd, err))
        return false;
    p->axes = svd.left;
    p->squares = svd.values;
    p->scores = svd.right;
    for (int j = 0; j < k; j++)
        p->squares.data[j] *= p->squares.data[j];
    p->alive = embedding_alive(&p->squares, 1e-24 * p->total);
    while (svd.unsquared && p->alive < k && p->squares.data[p->alive] > 1e-24 * p->total)
        p->alive++;
    memset(matrix_column(&p->axes, p->alive), 0, sizeof(double) * p->axes.stride * (k - p->alive));
    return true;
}

bool principal_fit(const Training *train, int k, Principal *principal, Error *err)
{
    *principal = (Principal){.dual = !train->spectra.data};
    return (principal->dual ? from_gram : from_spectra)(train, k, principal, err);
}

void principal_diagnose(const Principal *p, int first, Fit *fit)
{
    embedding_diagnose_dead(fit, p->alive);
    double left = p->centred_total;
    for (int k = 1; k <= fit->components; k++) {
        left -= p->squares.data[k - 1];
        if (k >= first)
            fit_diagnose(fit, k, RECONSTRUCTION_ERROR, left > 0 ? sqrt(left / p->total) : 0);
    }
}

void principal_keep(Principal *principal, const char *name, Matrix *axes, Fit *fit)
{
    fit_put(fit, principal->dual ? "mean_product" : "mean", &principal->origin);
    fit_put(fit, principal->dual ? "dual_axes" : name, axes);
}

bool principal_project(const Fit *fit, const char *name, const Cases *cases, int k,
                       Matrix *features, Error *err)
{
    bool dual = !cases->spectra.data || fit_part(fit, "dual_axes").data;
    View x = dual ? cases->cross : cases->spectra, origin = {0}, axes = {0};
    return embedding_part(fit, dual ? "mean_product" : "mean", x.rows, 1, &origin, err)
           && embedding_part(fit, dual ? "dual_axes" : name, x.rows, fit->components, &axes, err)
           && project(view_columns(axes, 0, k), origin.data, x, features, err);
}

double principal_cost(double points, double samples, double k, double iterations)
{
    double side = fmin(points, samples);
    return 1.2e-11 * side * points * samples + 4e-9 * k * side * side
           + 4e-10 * iterations * samples * k * k;
}

void principal_free(Principal *principal)
{
    matrix_free(&principal->origin);
    matrix_free(&principal->axes);
    matrix_free(&principal->squares);
    matrix_free(&principal->scores);
}
