/* Symmetric FastICA with the log cosh contrast (Hyvarinen 1999), started from the principal
 * components. Matrices here are the transposes of the paper's: one column per component. */
#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "kernels/elementary.h"
#include "linalg/dense.h"
#include "methods/projection/principal.h"

static const double TOLERANCE = 1e-4;

/* N (N'N)^(-1/2), the nearest rotation. By the SVD it exists even for a singular N. */
static bool decorrelate(Matrix *update, Matrix *rotation, Error *err)
{
    int k = (int)update->rows;
    g_auto(Matrix) right = {0}, sigma = {0};
    if (!matrix_alloc(&right, k, k, err) || !matrix_alloc(&sigma, k, 2, err))
        return false;
    int info = LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'O', 'S', k, k, update->data, k, sigma.data, NULL,
                              1, right.data, k, matrix_column(&sigma, 1));
    if (info)
        return error_set(err, ERROR_NUMERIC, "the SVD failed (dgesvd: %d)", info);
    return dense_product(view_of(update), AS_IS, view_of(&right), AS_IS, rotation, err);
}

/* One fixed-point step. `change` is the largest 1 - |cosine| between an old and a new column. */
static bool ica_step(View white, Matrix *rotation, double *change, Error *err)
{
    int n = (int)white.rows, k = (int)white.cols;
    g_auto(Matrix) g = {0}, update = {0}, next = {0};
    if (!dense_product(white, AS_IS, view_of(rotation), AS_IS, &g, err))
        return false;
    DISPATCH(tanh_each)(g.data, g.rows * g.cols);
    if (!dense_product(white, TRANSPOSED, view_of(&g), AS_IS, &update, err))
        return false;
    for (int j = 0; j < k; j++) {
        double slopes = n - dense_dot(matrix_column(&g, j), matrix_column(&g, j), n);
        cblas_daxpy(k, -slopes, matrix_column(rotation, j), 1, matrix_column(&update, j), 1);
    }
    if (!decorrelate(&update, &next, err))
        return false;
    *change = 0;
    for (int j = 0; j < k; j++) {
        double cosine = dense_dot(matrix_column(&next, j), matrix_column(rotation, j), k);
        *change = fmax(*change, 1 - fabs(cosine));
    }
    matrix_assign(rotation, view_of(&next));
    return true;
}

static bool find_rotation(const Training *train, Principal *p, Fit *fit, Matrix *rotation,
                          Error *err)
{
    View white = view_columns(view_of(&p->scores), 0, p->alive);
    if (!matrix_alloc(rotation, p->alive, p->alive, err))
        return false;
    for (int j = 0; j < p->alive; j++) {
        cblas_dscal((int)white.rows, sqrt((double)white.rows), matrix_column(&p->scores, j), 1);
        matrix_column(rotation, j)[j] = 1;
    }
    double change = p->alive ? 1 : 0;
    int steps = 0;
    for (; steps < train->iterations && change >= TOLERANCE; steps++)
        if (!monitor_continue(train->monitor, err) || !ica_step(white, rotation, &change, err))
            return false;
    fit_diagnose(fit, 0, ITERATIONS_RUN, steps);
    fit_diagnose(fit, 0, CONVERGED, change < TOLERANCE);
    return true;
}

/* The sources, of unit length, and the axes that give their coefficients, both as mixtures of the
 * principal axes and in order of falling variance. Dead components stay zero. */
static bool mixtures(const Principal *p, View rotation, Matrix *sources, Matrix *axes, Error *err)
{
    int k = (int)p->squares.rows;
    if (!matrix_alloc(sources, k, k, err) || !matrix_alloc(axes, k, k, err))
        return false;
    g_autofree double *length = g_new0(double, k);
    for (int j = 0; j < p->alive; j++)
        for (int i = 0; i < p->alive; i++)
            length[j] = hypot(length[j], sqrt(p->squares.data[i]) * view_column(rotation, j)[i]);
    for (int j = 0; j < p->alive; j++) {
        int place = 0;
        for (int other = 0; other < p->alive; other++)
            place += length[other] > length[j] || (length[other] == length[j] && other < j);
        for (int i = 0; i < p->alive; i++) {
            double stretch = sqrt(p->squares.data[i]) / length[j];
            matrix_column(sources, place)[i] = view_column(rotation, j)[i] * stretch;
            matrix_column(axes, place)[i] = view_column(rotation, j)[i] / stretch;
        }
    }
    return true;
}

static bool ica_fit(const Training *train, int k, Fit *fit, Error *err)
{
    Training alone = *train;
    alone.distribution = NULL;
    g_auto(Principal) p = {0};
    g_auto(Matrix) rotation = {0}, source_mix = {0}, axis_mix = {0}, sources = {0}, axes = {0};
    if (!principal_fit(&alone, k, &p, err) || !find_rotation(train, &p, fit, &rotation, err)
        || !mixtures(&p, view_of(&rotation), &source_mix, &axis_mix, err)
        || !dense_product(view_of(&p.axes), AS_IS, view_of(&source_mix), AS_IS, &sources, err)
        || !dense_product(view_of(&p.axes), AS_IS, view_of(&axis_mix), AS_IS, &axes, err))
        return false;
    for (int j = 0; j < k; j++)
        cblas_dscal((int)axes.rows, dense_fix_sign(matrix_column(&sources, j), sources.rows),
                    matrix_column(&axes, j), 1);
    if (!p.dual)
        fit_put(fit, "source", &sources);
    principal_diagnose(&p, k, fit);
    principal_keep(&p, "axes", &axes, fit);
    return true;
}

static bool ica_transform(const Fit *fit, const Cases *cases, int k, Matrix *features, Error *err)
{
    return principal_project(fit, "axes", cases, k, features, err);
}

const Method method_ica = {
    .name = "ica",
    .title = "independent component analysis by FastICA",
    .reference = "Hyvärinen A (1999). Fast and robust fixed-point algorithms for independent "
                 "component analysis. IEEE Transactions on Neural Networks 10(3):626-634.",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC | USES_GRAM | GRAM_SUFFICES,
    .iterations = 200,
    .cost = principal_cost,
    .fit = ica_fit,
    .transform = ica_transform,
};
