#include "pipeline/rotation.h"

#include <cblas.h>
#include <math.h>

#include "kernels/cross.h"
#include "kernels/project.h"
#include "linalg/conditioning.h"
#include "linalg/dense.h"
#include "methods/projection/embedding.h"

/* So many eigenvectors stay in cache while they are read across. */
enum { AXES_AT_ONCE = 16 };

/* The inner products of spectra less the training mean, from those of the spectra themselves. */
static void centre_products(Matrix *products, const double *means)
{
    for (ptrdiff_t j = 0; j < products->cols; j++) {
        double *column = matrix_column(products, j), sum = 0;
        cblas_daxpy((int)products->rows, -1, means, 1, column, 1);
        for (ptrdiff_t i = 0; i < products->rows; i++)
            sum += column[i];
        for (ptrdiff_t i = 0, n = products->rows; i < n; i++)
            column[i] -= sum / (double)n;
    }
}

/* Gower (1966). A training spectrum's coordinates are its entries of the eigenvectors times the
 * roots of the eigenvalues; any other is projected through its inner products with them.
 * Spoils the products, which are those among the training spectra and across to the others. */
static bool from_products(Matrix *among, Matrix *across, const Subset *training,
                          const Subset *others, Matrix *coordinates, Error *err)
{
    int n = training->count;
    g_auto(Matrix) means = {0}, values = {0}, vectors = {0}, placed = {0};
    double total = 0;
    for (int j = 0; j < n; j++)
        total += matrix_column(among, j)[j];
    if (!embedding_centre(NULL, among, &means, err)
        || !dense_eigen(view_of(among), &values, &vectors, err))
        return false;
    vectors.cols = embedding_alive(&values, 1e-15 * total);
    centre_products(across, means.data);
    if (!matrix_alloc_unset(coordinates, vectors.cols, n + others->count, err)
        || !cross(view_of(&vectors), view_of(across), NULL, NULL, &placed, err))
        return false;
    double *roots = values.data;
    for (ptrdiff_t k = 0; k < vectors.cols; k++)
        roots[k] = sqrt(values.data[k]);
    for (ptrdiff_t first = 0; first < vectors.cols; first += AXES_AT_ONCE)
        for (int j = 0; j < n; j++)
            for (ptrdiff_t k = first; k < MIN(first + AXES_AT_ONCE, vectors.cols); k++)
                matrix_column(coordinates, training->members[j])[k] =
                    matrix_column(&vectors, k)[j] * roots[k];
    for (int j = 0; j < others->count; j++)
        for (ptrdiff_t k = 0; k < vectors.cols; k++)
            matrix_column(coordinates, others->members[j])[k] =
                matrix_column(&placed, j)[k] / roots[k];
    return true;
}

/* For more spectra than points. Spoils the training spectra. */
static bool from_scatter(Subset *training, const double *mean, View all, Matrix *coordinates,
                         Error *err)
{
    g_auto(Matrix) scatter = {0}, values = {0}, vectors = {0};
    if (!training->copy.data && !matrix_copy(training->cases.spectra, &training->copy, err))
        return false;
    spectra_subtract(&training->copy, mean);
    return dense_self_product(view_of(&training->copy), true, 1, &scatter, err)
           && dense_eigen(view_of(&scatter), &values, &vectors, err)
           && project(view_columns(view_of(&vectors), 0, embedding_alive(&values, 0)), mean, all,
                      coordinates, err);
}

static bool find_coordinates(const Request *request, const int *labels, Matrix *coordinates,
                             Error *err)
{
    SpectrumSet *set = request->set;
    g_autofree int *rest = g_new(int, set->size);
    for (int i = 0; i < set->size; i++)
        rest[i] = labels[i] < 0 ? 0 : -1;
    g_auto(Subset) training = subset_of(set, labels);
    bool wide = training.count <= set->spectra.rows;
    g_auto(Subset) others = subset_of(set, wide ? rest : NULL);
    g_auto(Pipeline) pipeline =
        pipeline_of(request->configurations->variant->settings, &method_pca);
    g_auto(Matrix) mean = {0}, among = {0}, across = {0};
    const int *own = training.members;
    View gram;
    if (wide && pipeline_shares_gram(&pipeline, set))
        return spectrum_set_gram(set, request->monitor, &gram, err)
               && gram_block(gram, own, training.count, own, training.count, &among, err)
               && gram_block(gram, own, training.count, others.members, others.count, &across, err)
               && from_products(&among, &across, &training, &others, coordinates, err);
    if (!pipeline_learn_steps(&pipeline, set, STEP_COUNT, &training, err)
        || !spectra_mean(training.cases.spectra, &mean, err) || !subset_fetch(set, &others, err)
        || !pipeline_treat(&pipeline, set->treated, STEP_COUNT, &others, err))
        return false;
    if (!wide)
        return from_scatter(&training, mean.data, others.cases.spectra, coordinates, err);
    View x = training.cases.spectra;
    return cross(x, x, mean.data, request->monitor, &among, err)
           && cross(x, others.cases.spectra, mean.data, request->monitor, &across, err)
           && from_products(&among, &across, &training, &others, coordinates, err);
}

bool rotate(const Request *request, const int *labels, SpectrumSet *rotated, Error *err)
{
    *rotated = (SpectrumSet){.treated = STEP_COUNT,
                             .size = request->set->size,
                             .rotated_from = request->set->spectra.rows};
    if (!monitor_continue(request->monitor, err)
        || !find_coordinates(request, labels, &rotated->own, err))
        return false;
    rotated->spectra = view_of(&rotated->own);
    return rotated->spectra.rows > 0
           || error_set(err, ERROR_NUMERIC, "the training spectra are all alike");
}

double rotation_cost(const Variant *variant, double points, double samples, double training)
{
    double side = fmin(points, training);
    bool shares_gram =
        training <= points && steps_first_learning(variant->settings, 0) >= STEP_AT_negatives;
    return 1.2e-10 * side * side * side + 3e-8 * side * side
           + (shares_gram ? 0 : points * samples * (4e-9 + 2e-11 * side));
}
