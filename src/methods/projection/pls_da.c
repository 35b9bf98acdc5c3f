/* Partial least squares on standardised spectra E and one-hot labels Y. Only E'Y is deflated, never
 * E itself (Dayal and MacGregor 1997), so a component costs one pass over the spectra. */
#include <cblas.h>
#include <math.h>

#include "kernels/loading.h"
#include "kernels/project.h"
#include "kernels/scaling.h"
#include "linalg/dense.h"
#include "methods/method.h"

static const double EXHAUSTED = 1e-12; /* of the first norm of E'Y */

typedef struct {
    const Training *train;
    Matrix mean, scale; /* E = (X - mean) scale, point by point */
    Matrix label_scale; /* one over the deviation of each column of Y */
    Matrix covariance;  /* E'Y */
    Matrix rotations;   /* r, such that the scores are E r */
    Matrix loadings;    /* p */
    Matrix axes;        /* r scale, which applies to X - mean */
    Matrix scores;      /* of the present component */
} Pls;

static void pls_free(Pls *pls)
{
    Matrix *owned[] = {&pls->mean,      &pls->scale,    &pls->label_scale, &pls->covariance,
                       &pls->rotations, &pls->loadings, &pls->axes,        &pls->scores};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        matrix_free(owned[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pls, pls_free)

static bool pls_alloc(Pls *pls, int k, Error *err)
{
    ptrdiff_t d = pls->train->spectra.rows, classes = pls->train->class_count;
    return matrix_alloc(&pls->mean, d, 1, err) && matrix_alloc(&pls->scale, d, 1, err)
           && matrix_alloc(&pls->label_scale, classes, 1, err)
           && matrix_alloc(&pls->covariance, d, classes, err)
           && matrix_alloc(&pls->rotations, d, k, err) && matrix_alloc(&pls->loadings, d, k, err)
           && matrix_alloc(&pls->axes, d, k, err)
           && matrix_alloc(&pls->scores, pls->train->spectra.cols, 1, err);
}

static double inverse_deviation(double centred_squares, double n)
{
    return centred_squares > 0 ? sqrt((n - 1) / centred_squares) : 1;
}

/* Sums are taken about the first spectrum, so a constant point has a deviation of exactly zero. */
static void standardise(Pls *pls)
{
    const Training *train = pls->train;
    ptrdiff_t d = train->spectra.rows;
    const double *first = train->spectra.data;
    double n = (double)train->spectra.cols, *mean = pls->mean.data, *scale = pls->scale.data;
    g_autofree double *sizes = g_new0(double, train->class_count);
    g_autofree double *squares = g_new0(double, d);

    for (ptrdiff_t j = 0; j < train->spectra.cols; j++) {
        double *class_sums = matrix_column(&pls->covariance, train->labels[j]);
        DISPATCH(add_deviations)(view_column(train->spectra, j), first, class_sums, squares, d);
        sizes[train->labels[j]]++;
    }
    for (int c = 0; c < train->class_count; c++)
        cblas_daxpy(d, 1 / n, matrix_column(&pls->covariance, c), 1, mean, 1);
    for (ptrdiff_t i = 0; i < d; i++)
        scale[i] = train->scaled ? 1 : inverse_deviation(squares[i] - n * mean[i] * mean[i], n);
    for (int c = 0; c < train->class_count; c++) {
        double *column = matrix_column(&pls->covariance, c);
        pls->label_scale.data[c] = inverse_deviation(sizes[c] * (1 - sizes[c] / n), n);
        double weight = sizes[c] < n ? pls->label_scale.data[c] : 0;
        for (ptrdiff_t i = 0; i < d; i++)
            column[i] = (column[i] - sizes[c] * mean[i]) * scale[i] * weight;
    }
    cblas_daxpy(d, 1, first, 1, mean, 1);
}

static double covariance_norm(const Pls *pls)
{
    return dense_norm(pls->covariance.data, pls->covariance.rows * pls->covariance.cols);
}

/* The leading left singular vector of E'Y, which has a column for each class only. */
static bool find_weights(const Pls *pls, double *w, Error *err)
{
    View covariance = view_of(&pls->covariance);
    g_auto(Matrix) gram = {0}, values = {0}, vectors = {0};
    if (!dense_gram(covariance, &gram, err) || !dense_eigen(view_of(&gram), &values, &vectors, err))
        return false;
    cblas_dgemv(CblasColMajor, CblasNoTrans, covariance.rows, covariance.cols,
                1 / sqrt(values.data[0]), covariance.data, covariance.stride, vectors.data, 1, 0, w,
                1);
    dense_fix_sign(w, covariance.rows);
    return true;
}

/* Turns weights on the deflated E into weights on E itself. */
static void rotate(Pls *pls, int k)
{
    ptrdiff_t d = pls->rotations.rows;
    double *r = matrix_column(&pls->rotations, k);
    for (int earlier = 0; earlier < k; earlier++)
        cblas_daxpy(d, -dense_dot(matrix_column(&pls->loadings, earlier), r, d),
                    matrix_column(&pls->rotations, earlier), 1, r, 1);
    for (ptrdiff_t i = 0; i < d; i++)
        matrix_column(&pls->axes, k)[i] = r[i] * pls->scale.data[i];
}

static void load_and_deflate(Pls *pls, int k)
{
    const Training *train = pls->train;
    ptrdiff_t d = train->spectra.rows, n = train->spectra.cols;
    double *p = matrix_column(&pls->loadings, k), *t = pls->scores.data;
    DISPATCH(score_and_load)(train->spectra, pls->mean.data, matrix_column(&pls->axes, k), t, p);
    double squares = dense_dot(t, t, n);
    for (ptrdiff_t i = 0; squares > 0 && i < d; i++)
        p[i] *= pls->scale.data[i] / squares;

    /* The scores sum to zero, so centring Y changes nothing in t'Y. */
    g_autofree double *response = g_new0(double, train->class_count);
    for (ptrdiff_t j = 0; j < n; j++)
        response[train->labels[j]] += t[j] * pls->label_scale.data[train->labels[j]];
    cblas_dger(CblasColMajor, d, train->class_count, -1, p, 1, response, 1, pls->covariance.data,
               d);
}

/* For figures: each loading in the spectra's own units, at unit length. */
static void loadings_to_sources(Pls *pls)
{
    ptrdiff_t d = pls->loadings.rows;
    for (ptrdiff_t k = 0; k < pls->loadings.cols; k++) {
        double *p = matrix_column(&pls->loadings, k);
        for (ptrdiff_t i = 0; i < d; i++)
            p[i] /= pls->scale.data[i];
        double length = dense_norm(p, d);
        DISPATCH(multiply_by)(p, length > 0 ? 1 / length : 0, d);
    }
}

static bool pls_da_fit(const Training *train, int count, Fit *fit, Error *err)
{
    g_auto(Pls) pls = {.train = train};
    if (!pls_alloc(&pls, count, err))
        return false;
    standardise(&pls);
    double first_norm = covariance_norm(&pls);
    int dead = 0;
    for (int k = 0; k < count; k++) {
        if (covariance_norm(&pls) <= EXHAUSTED * first_norm) {
            dead++;
        } else {
            if (!monitor_continue(train->monitor, err)
                || !find_weights(&pls, matrix_column(&pls.rotations, k), err))
                return false;
            rotate(&pls, k);
            load_and_deflate(&pls, k);
        }
        fit_diagnose(fit, k + 1, DEAD_COMPONENTS, dead);
    }
    loadings_to_sources(&pls);
    fit_put(fit, "mean", &pls.mean);
    fit_put(fit, "axes", &pls.axes);
    fit_put(fit, "source", &pls.loadings);
    return true;
}

static bool pls_da_transform(const Fit *fit, const Cases *cases, int k, Matrix *features,
                             Error *err)
{
    return project(view_columns(fit_part(fit, "axes"), 0, k), fit_part(fit, "mean").data,
                   cases->spectra, features, err);
}

static bool pls_da_back(const Fit *fit, View weights, Matrix *on_input, Error *err)
{
    return dense_product(view_columns(fit_part(fit, "axes"), 0, weights.rows), AS_IS, weights,
                         AS_IS, on_input, err);
}

static double pls_da_cost(double points, double samples, double k, G_GNUC_UNUSED double iterations)
{
    return 4e-10 * points * samples * (k + 2);
}

const Method method_pls_da = {
    .name = "pls-da",
    .title = "partial least squares discriminant analysis",
    .reference = "Barker M, Rayens W (2003). Partial least squares for discrimination. Journal of "
                 "Chemometrics 17(3):166-173.",
    .version = 1,
    .traits = SIGNED | SUPERVISED | DETERMINISTIC | NESTED_IN_K | ROTATES | STANDARDISES,
    .ladder_top = 20,
    .cost = pls_da_cost,
    .fit = pls_da_fit,
    .transform = pls_da_transform,
    .back = pls_da_back,
};
