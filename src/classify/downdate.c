#include "classify/downdate.h"

#include <math.h>
#include <string.h>

#include "classify/covariance.h"
#include "kernels/columns.h"
#include "kernels/scaling.h"
#include "linalg/dense.h"

/* Of a direction's scatter, the least share that must lie within classes if there is no ridge. */
static const double LEAST_WITHIN = 1e-6;

bool downdate_init(View features, const int *fitted, const int *labels, LdaOptions options,
                   Downdate *downdate, Error *err)
{
    ptrdiff_t k = features.rows, classes = options.class_count, removed = classes;
    g_autofree int *sizes = g_new0(int, classes);
    g_autofree double *zeros = g_new0(double, k), *unused = g_new0(double, k);
    for (ptrdiff_t j = 0; j < features.cols; j++)
        removed += fitted[j] >= 0 && labels[j] < 0;
    Matrix *means = &downdate->means;
    if (!matrix_alloc(&downdate->diagonal, k, 1, err)
        || !matrix_alloc(&downdate->removed, k, removed, err)
        || !matrix_alloc(&downdate->removed_squares, k, 1, err)
        || !matrix_alloc(means, k, classes, err) || !matrix_alloc(&downdate->centre, k, 1, err))
        return false;
    for (ptrdiff_t j = 0; j < features.cols; j++) {
        if (fitted[j] < 0)
            continue;
        DISPATCH(add_deviations)
        (view_column(features, j), zeros, labels[j] < 0 ? unused : matrix_column(means, labels[j]),
         downdate->diagonal.data, k);
        if (labels[j] < 0)
            memcpy(matrix_column(&downdate->removed, --removed), view_column(features, j),
                   sizeof(double) * k);
        else
            sizes[labels[j]]++;
    }
    downdate->priors = lda_priors(sizes, options, &downdate->count, &downdate->classes_present);
    for (ptrdiff_t c = 0; c < classes; c++)
        for (ptrdiff_t i = 0; sizes[c] && i < k; i++) {
            double mean = matrix_column(means, c)[i] /= sizes[c];
            matrix_column(&downdate->removed, c)[i] = sqrt(sizes[c]) * mean;
            downdate->centre.data[i] += downdate->priors[c] * mean;
        }
    for (ptrdiff_t c = 0; c < classes; c++)
        for (ptrdiff_t i = 0; sizes[c] && i < k; i++)
            matrix_column(means, c)[i] -= downdate->centre.data[i];
    DISPATCH(columns_add_squares)(view_of(&downdate->removed), downdate->removed_squares.data);
    return true;
}

static void multiply_rows(View from, const double *factors, Matrix *to)
{
    for (ptrdiff_t j = 0; j < to->cols; j++)
        DISPATCH(multiply_each)(view_column(from, j), factors, matrix_column(to, j), to->rows);
}

/* b <- (I - AV V'A)^-1 b, where A holds the `factors`. While V is wide, one V V' serves every count
 * and ridge. */
static bool solve(Downdate *downdate, const double *factors, double least, Matrix *b, Error *err)
{
    View v = view_of(&downdate->removed);
    ptrdiff_t k = b->rows;
    g_auto(Matrix) scaled = {0};
    if (!matrix_alloc_unset(&scaled, k, MIN(k, v.cols), err))
        return false;
    if (k > v.cols) {
        multiply_rows(v, factors, &scaled);
        return covariance_solve_update(view_of(&scaled), -1, least, b, err);
    }
    if (!downdate->removed_products.data
        && !dense_self_product(view_rows(v, 0, MIN(v.rows, v.cols)), true, -1,
                               &downdate->removed_products, err))
        return false;
    multiply_rows(view_of(&downdate->removed_products), factors, &scaled);
    for (ptrdiff_t j = 0; j < k; j++)
        DISPATCH(multiply_by)(matrix_column(&scaled, j) + j, factors[j], k - j);
    return covariance_solve_near_identity(&scaled, least, b, err);
}

/* With A = (D + ridge)^-1/2, the weights are freedom A (I - AV V'A)^-1 A means. */
bool downdate_lda(Downdate *downdate, ptrdiff_t k, LdaOptions options, Lda *lda)
{
    Error err; /* lda_fit will meet it too */
    View means = view_rows(view_of(&downdate->means), 0, k);
    if (k == 0 || lda_shrinks(options, k, downdate->count))
        return false;
    g_autofree double *factors = g_new0(double, k);
    double ridge = 0;
    for (ptrdiff_t i = 0; i < k; i++)
        ridge += options.ridge * (downdate->diagonal.data[i] - downdate->removed_squares.data[i])
                 / (double)MAX(k, options.dimensions);
    for (ptrdiff_t i = 0; i < k; i++) {
        double scatter = downdate->diagonal.data[i] + ridge;
        factors[i] = scatter > 0 ? 1 / sqrt(scatter) : 0;
        lda->rank += scatter > 0;
    }
    lda->rank = options.ridge > 0 ? (int)MAX(k, options.dimensions) : lda->rank;
    bool ok = matrix_copy(means, &lda->weights, &err)
              && matrix_copy(view_rows(view_of(&downdate->centre), 0, k), &lda->centre, &err);
    multiply_rows(view_of(&lda->weights), factors, &lda->weights);
    ok = ok
         && solve(downdate, factors, options.ridge > 0 ? ROUNDING_SHARE : LEAST_WITHIN,
                  &lda->weights, &err);
    DISPATCH(multiply_by)(factors, MAX(1, downdate->count - downdate->classes_present), k);
    multiply_rows(view_of(&lda->weights), factors, &lda->weights);
    if (ok && lda_finish(means, downdate->priors, lda, &err))
        return true;
    lda_free(lda);
    return false;
}

void downdate_free(Downdate *downdate)
{
    matrix_free(&downdate->diagonal);
    matrix_free(&downdate->removed);
    matrix_free(&downdate->removed_squares);
    matrix_free(&downdate->removed_products);
    matrix_free(&downdate->means);
    matrix_free(&downdate->centre);
    g_free(downdate->priors);
}
