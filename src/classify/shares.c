#include "classify/shares.h"

#include <glib.h>

/* For feature j, the sum over classes of (w[j, c] - mean w[j, .]) * m[j, c], with the LDA's weights
 * w and the class means m. Summed over j, it is the sum over c of (m_c - m)' S^-1 (m_c - m). */
bool lda_feature_shares(const Lda *lda, View features, const int *labels, int most, Matrix *shares,
                        Error *err)
{
    ptrdiff_t classes = lda->weights.cols, count = features.rows;
    g_autofree double *sizes = g_new0(double, classes), *parts = g_new0(double, count);
    g_autofree double *mean_weight = g_new0(double, count);
    double total = 0;
    if (!matrix_alloc(shares, MIN(most, count), 1, err))
        return false;
    for (ptrdiff_t i = 0; i < features.cols; i++)
        if (labels[i] >= 0)
            sizes[labels[i]]++;
    for (ptrdiff_t c = 0; c < classes; c++)
        for (ptrdiff_t j = 0; j < count; j++)
            mean_weight[j] += matrix_column(&lda->weights, c)[j] / (double)classes;
    for (ptrdiff_t i = 0; i < features.cols; i++)
        for (ptrdiff_t j = 0; labels[i] >= 0 && j < count; j++)
            parts[j] += (matrix_column(&lda->weights, labels[i])[j] - mean_weight[j])
                        * view_column(features, i)[j] / sizes[labels[i]];
    for (ptrdiff_t j = 0; j < count; j++)
        total += parts[j];
    for (ptrdiff_t j = 0; j < shares->rows; j++)
        shares->data[j] = total > 0 ? parts[j] / total : NAN;
    return true;
}
