#include "classify/covariance.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "kernels/columns.h"
#include "linalg/dense.h"

/* Class means closer than this along a direction, in deviations, differ only by rounding. */
static const double SAME_MEANS = 1e-6;

static void divide_rows(Matrix *m, const double *divisors)
{
    DISPATCH(columns_divide)(m, divisors);
}

bool covariance_solve_pooled(ClassScatter *scatter, Lda *lda, Error *err)
{
    g_auto(Matrix) correlation = {0}, values = {0}, vectors = {0}, means = {0}, along = {0};
    double freedom = MAX(1, (double)scatter->residuals.cols - scatter->classes_present);
    if (!matrix_copy(view_of(&scatter->means), &means, err))
        return false;
    divide_rows(&means, scatter->scale.data);
    divide_rows(&scatter->residuals, scatter->scale.data);
    if (!dense_self_product(view_of(&scatter->residuals), true, 1 / freedom, &correlation, err)
        || !dense_eigen(view_of(&correlation), &values, &vectors, err)
        || !dense_product(view_of(&vectors), TRANSPOSED, view_of(&means), AS_IS, &along, err))
        return false;

    for (ptrdiff_t k = 0; k < values.rows; k++) {
        if (values.data[k] > VARIANCE_FLOOR) {
            lda->rank++;
            continue;
        }
        bool separates = false;
        for (ptrdiff_t c = 0; c < along.cols; c++)
            separates |= fabs(matrix_column(&along, c)[k]) > SAME_MEANS;
        lda->floored += separates;
        values.data[k] = separates ? VARIANCE_FLOOR : INFINITY;
    }
    divide_rows(&along, values.data);
    if (!dense_product(view_of(&vectors), AS_IS, view_of(&along), AS_IS, &lda->weights, err))
        return false;
    divide_rows(&lda->weights, scatter->scale.data);
    return true;
}

/* Adds one class's share of the shrinkage target to `diagonal`, and scales its residuals so that
 * their outer products sum to its share of the rest. */
static bool shrink_class(Matrix *residuals, const double *pooled_scale, double prior,
                         double *diagonal, Error *err)
{
    ptrdiff_t k = residuals->rows, n = residuals->cols;
    g_autofree double *deviation = g_new0(double, k);
    DISPATCH(columns_add_squares)(view_of(residuals), deviation);
    /* A feature that is constant in this class, such as a peak that it lacks, borrows the pooled
     * deviation. The customary 1 would depend on the units, and silence the most telling peaks. */
    for (ptrdiff_t i = 0; i < k; i++) {
        deviation[i] = sqrt(deviation[i] / (double)n);
        if (deviation[i] <= ROUNDING_SHARE * pooled_scale[i])
            deviation[i] = pooled_scale[i];
    }
    g_auto(Matrix) z = {0}, products = {0};
    if (!matrix_copy(view_of(residuals), &z, err))
        return false;
    divide_rows(&z, deviation);
    if (!dense_self_product(view_of(&z), k < n, 1 / (double)n, &products, err))
        return false;

    double trace = 0, fourth_powers = 0, square_norm = 0;
    for (ptrdiff_t j = 0; j < n; j++) {
        double square = dense_dot(matrix_column(&z, j), matrix_column(&z, j), k);
        trace += square / (double)n;
        fourth_powers += square * square;
    }
    for (ptrdiff_t j = 0; j < products.cols; j++) {
        const double *lower = matrix_column(&products, j) + j;
        square_norm += 2 * dense_dot(lower, lower, products.rows - j) - *lower * *lower;
    }
    double target = trace / (double)k, distance = square_norm - target * trace;
    double noise = (fourth_powers / (double)n - square_norm) / (double)n;
    double gamma = distance > ROUNDING_SHARE * square_norm ? CLAMP(noise / distance, 0, 1) : 0;

    for (ptrdiff_t i = 0; i < k; i++)
        diagonal[i] += prior * gamma * target * deviation[i] * deviation[i];
    cblas_dscal((int)(k * n), sqrt(prior * (1 - gamma) / (double)n), residuals->data, 1);
    return true;
}

bool covariance_solve_near_identity(Matrix *excess, double least, Matrix *b, Error *err)
{
    int size = (int)excess->rows;
    for (int i = 0; i < size; i++)
        matrix_column(excess, i)[i] += 1;
    int info =
        LAPACKE_dposv(LAPACK_COL_MAJOR, 'L', size, (int)b->cols, excess->data, size, b->data, size);
    for (int i = 0; !info && i < size; i++)
        info = matrix_column(excess, i)[i] < sqrt(least) ? i + 1 : 0;
    return !info
           || error_set(err, ERROR_NUMERIC, "the shrunk covariance is singular (dposv: %d)", info);
}

bool covariance_solve_update(View v, double sign, double least, Matrix *b, Error *err)
{
    bool primal = v.rows <= v.cols;
    g_auto(Matrix) system = {0}, dual = {0};
    if (!dense_self_product(v, primal, sign, &system, err)
        || (!primal && !dense_product(v, TRANSPOSED, view_of(b), AS_IS, &dual, err))
        || !covariance_solve_near_identity(&system, least, primal ? b : &dual, err))
        return false;
    if (!primal)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, (int)v.rows, (int)b->cols,
                    (int)v.cols, -sign, v.data, (int)v.stride, dual.data, (int)dual.stride, 1,
                    b->data, (int)b->stride);
    return true;
}

bool covariance_solve_shrunk(ClassScatter *scatter, Lda *lda, Error *err)
{
    Matrix *residuals = &scatter->residuals;
    ptrdiff_t k = residuals->rows;
    g_autofree double *diagonal = g_new0(double, k);
    for (ptrdiff_t c = 0, first = 0; c < scatter->means.cols; first += scatter->sizes[c++]) {
        Matrix of_class = {matrix_column(residuals, first), k, scatter->sizes[c], k};
        if (of_class.cols
            && !shrink_class(&of_class, scatter->scale.data, scatter->priors[c], diagonal, err))
            return false;
    }
    for (ptrdiff_t i = 0; i < k; i++)
        diagonal[i] = fmax(sqrt(diagonal[i]), sqrt(VARIANCE_FLOOR) * scatter->scale.data[i]);
    if (!matrix_copy(view_of(&scatter->means), &lda->weights, err))
        return false;
    divide_rows(residuals, diagonal);
    divide_rows(&lda->weights, diagonal);
    if (!covariance_solve_update(view_of(residuals), 1, 0, &lda->weights, err))
        return false;
    divide_rows(&lda->weights, diagonal);
    lda->rank = (int)k;
    return true;
}

bool covariance_solve_ridged(ClassScatter *scatter, LdaOptions options, Lda *lda, Error *err)
{
    Matrix *residuals = &scatter->residuals;
    ptrdiff_t k = residuals->rows, size = k * residuals->cols;
    double freedom = MAX(1, (double)residuals->cols - scatter->classes_present);
    double squares = dense_dot(residuals->data, residuals->data, size);
    /* Classes of identical spectra have no variance, and then any ridge gives the same classes. */
    double ridge = options.ridge * (squares > 0 ? squares : 1) / (double)MAX(k, options.dimensions);
    if (!matrix_copy(view_of(&scatter->means), &lda->weights, err))
        return false;
    cblas_dscal((int)size, 1 / sqrt(ridge), residuals->data, 1);
    cblas_dscal((int)(k * lda->weights.cols), freedom / ridge, lda->weights.data, 1);
    lda->rank = (int)MAX(k, options.dimensions);
    return covariance_solve_update(view_of(residuals), 1, 0, &lda->weights, err);
}
