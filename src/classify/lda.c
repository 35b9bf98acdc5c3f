#include "classify/lda.h"

#include <math.h>

#include "classify/covariance.h"
#include "core/sort.h"
#include "kernels/columns.h"
#include "kernels/project.h"
#include "linalg/dense.h"

/* Beyond this, a singular covariance would take minutes to decompose for nothing. */
enum { MOST_UNSHRUNK = 4096 };

/* Moves each class's mean out of its columns, and the overall centre out of the means. */
static void centre_classes(View features, const int *order, ClassScatter *scatter, double *centre)
{
    ptrdiff_t k = scatter->residuals.rows;
    for (ptrdiff_t c = 0, first = 0; c < scatter->means.cols; first += scatter->sizes[c++]) {
        double *mean = matrix_column(&scatter->means, c);
        Matrix of_class = {matrix_column(&scatter->residuals, first), k, scatter->sizes[c], k};
        DISPATCH(columns_add)(features, order + first, of_class.cols, mean);
        for (ptrdiff_t i = 0; i < k; i++) {
            mean[i] /= MAX(scatter->sizes[c], 1);
            centre[i] += scatter->priors[c] * mean[i];
        }
        DISPATCH(columns_subtract)(features, order + first, mean, &of_class);
    }
    for (ptrdiff_t c = 0; c < scatter->means.cols; c++)
        for (ptrdiff_t i = 0; scatter->sizes[c] && i < k; i++)
            matrix_column(&scatter->means, c)[i] -= centre[i];
}

/* Every threshold is relative to these scales, so no result depends on the features' units. */
static void measure_scales(ClassScatter *scatter, const double *centre)
{
    ptrdiff_t k = scatter->residuals.rows, n = scatter->residuals.cols;
    double *scale = scatter->scale.data;
    DISPATCH(columns_add_squares)(view_of(&scatter->residuals), scale);
    for (ptrdiff_t i = 0; i < k; i++) {
        double within = sqrt(scale[i] / (double)MAX(1, n - scatter->classes_present)), between = 0;
        for (ptrdiff_t c = 0; c < scatter->means.cols; c++)
            between = fmax(between, fabs(matrix_column(&scatter->means, c)[i]));
        double size = fabs(centre[i]) + between, rounding = ROUNDING_SHARE * size;
        scale[i] = within > rounding ? within : between > rounding ? between : size > 0 ? size : 1;
    }
}

double *lda_priors(const int *sizes, LdaOptions options, int *count, int *classes_present)
{
    double *priors = g_new(double, options.class_count);
    *count = *classes_present = 0;
    for (int c = 0; c < options.class_count; c++) {
        *count += sizes[c];
        *classes_present += sizes[c] > 0;
    }
    for (int c = 0; c < options.class_count; c++)
        priors[c] = options.priors == PRIORS_OBSERVED ? (double)sizes[c] / *count
                                                      : (sizes[c] > 0) / (double)*classes_present;
    return priors;
}

bool lda_finish(View means, const double *priors, Lda *lda, Error *err)
{
    ptrdiff_t classes = means.cols;
    if (!dense_product(means, TRANSPOSED, view_of(&lda->weights), AS_IS, &lda->between, err)
        || !matrix_alloc(&lda->offsets, classes, 1, err))
        return false;
    for (ptrdiff_t c = 0; c < classes; c++) {
        double square = matrix_column(&lda->between, c)[c];
        if (!isfinite(square))
            return error_set(err, ERROR_NUMERIC, "the LDA's features are not finite");
        lda->offsets.data[c] = log(priors[c]) - square / 2;
    }
    return true;
}

bool lda_fit(View features, const int *labels, LdaOptions options, Lda *lda, Error *err)
{
    ptrdiff_t k = features.rows;
    if (k == 0)
        return error_set(err, ERROR_NUMERIC, "the LDA has no features");
    g_autofree int *sizes = g_new0(int, options.class_count), *order = g_new(int, features.cols);
    int n = sort_by_label(labels, features.cols, options.class_count, sizes, order), present = 0;
    g_autofree double *priors = lda_priors(sizes, options, &n, &present);
    ClassScatter scatter = {.sizes = sizes, .priors = priors, .classes_present = present};
    if (options.shrinkage == SHRINKAGE_NONE && k > MAX(n, MOST_UNSHRUNK))
        return error_set(
            err, ERROR_INPUT,
            "%td features of %d spectra need shrinkage; leave it at auto, or give a number", k, n);

    *lda = (Lda){0};
    bool ok = matrix_alloc(&scatter.residuals, k, n, err)
              && matrix_alloc(&scatter.means, k, options.class_count, err)
              && matrix_alloc(&scatter.scale, k, 1, err) && matrix_alloc(&lda->centre, k, 1, err);
    if (ok) {
        centre_classes(features, order, &scatter, lda->centre.data);
        measure_scales(&scatter, lda->centre.data);
        ok = (options.ridge > 0            ? covariance_solve_ridged(&scatter, options, lda, err)
              : lda_shrinks(options, k, n) ? covariance_solve_shrunk(&scatter, lda, err)
                                           : covariance_solve_pooled(&scatter, lda, err))
             && lda_finish(view_of(&scatter.means), priors, lda, err);
    }
    matrix_free(&scatter.residuals);
    matrix_free(&scatter.means);
    matrix_free(&scatter.scale);
    if (!ok)
        lda_free(lda);
    return ok;
}

static bool score(View weights, const double *centre, const double *offsets, View features,
                  Matrix *scores, Error *err)
{
    if (!project(weights, centre, features, scores, err))
        return false;
    for (ptrdiff_t j = 0; j < scores->cols; j++)
        for (ptrdiff_t c = 0; c < scores->rows; c++)
            matrix_column(scores, j)[c] += offsets[c];
    return true;
}

bool lda_scores(const Lda *lda, View features, Matrix *scores, Error *err)
{
    return score(view_of(&lda->weights), lda->centre.data, lda->offsets.data, features, scores,
                 err);
}

bool lda_plane(const Lda *lda, View features, Matrix *plane, Error *err)
{
    g_auto(Matrix) values = {0}, vectors = {0}, axes = {0};
    if (!dense_eigen(view_of(&lda->between), &values, &vectors, err)
        || !dense_product(view_of(&lda->weights), AS_IS, view_columns(view_of(&vectors), 0, 2),
                          AS_IS, &axes, err))
        return false;
    for (int k = 0; k < 2; k++) {
        double *axis = matrix_column(&axes, k);
        bool exists = values.data[k] > 1e-10 * values.data[0];
        double scale = dense_fix_sign(matrix_column(&vectors, k), vectors.rows)
                       / sqrt(exists ? values.data[k] : NAN);
        for (ptrdiff_t i = 0; i < axes.rows; i++)
            axis[i] *= scale;
    }
    return project(view_of(&axes), lda->centre.data, features, plane, err);
}

void lda_free(Lda *lda)
{
    matrix_free(&lda->weights);
    matrix_free(&lda->centre);
    matrix_free(&lda->offsets);
    matrix_free(&lda->between);
}

static bool lda_stage_fit(const Training *train, G_GNUC_UNUSED int k, Fit *fit, Error *err)
{
    g_auto(Lda) lda = {0};
    if (!lda_fit(train->spectra, train->labels, lda_options(fit->settings, train->class_count),
                 &lda, err))
        return false;
    fit_put(fit, "lda_weights", &lda.weights);
    fit_put(fit, "lda_centre", &lda.centre);
    fit_put(fit, "lda_offsets", &lda.offsets);
    fit_put(fit, "lda_between", &lda.between);
    return true;
}

static bool lda_stage_scores(const Fit *fit, const Cases *cases, G_GNUC_UNUSED int k,
                             Matrix *scores, Error *err)
{
    return score(fit_part(fit, "lda_weights"), fit_part(fit, "lda_centre").data,
                 fit_part(fit, "lda_offsets").data, cases->spectra, scores, err);
}

static bool lda_back(const Fit *fit, View weights, Matrix *on_input, Error *err)
{
    return dense_product(fit_part(fit, "lda_weights"), AS_IS, weights, AS_IS, on_input, err);
}

const Stage stage_lda = {
    .name = "lda",
    .version = 1,
    .traits = SUPERVISED | DETERMINISTIC,
    .fit = lda_stage_fit,
    .transform = lda_stage_scores,
    .back = lda_back,
    .saved = (const SavedPart[]){{"lda_weights", "per class, the weight of each feature", false},
                                 {"lda_centre", "subtracted from the features", false},
                                 {"lda_offsets", "added to each class's score", false},
                                 {0}},
};
