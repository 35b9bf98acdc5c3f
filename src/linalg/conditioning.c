#include "linalg/conditioning.h"

#include <cblas.h>
#include <gsl/gsl_statistics_double.h>

#include "kernels/scaling.h"
#include "linalg/dense.h"

/* Of the mean squared length, to the variance of a typical point times the number of points. */
static const double MOST_RATIO = 1e10;
/* An order of magnitude is enough, so a few spectra give the variances. */
enum { SAMPLED_SPECTRA = 16 };

/* The median variance of the points that vary, or zero if none does. */
static double typical_variance(View x)
{
    ptrdiff_t count = MIN(x.cols, SAMPLED_SPECTRA), varying = 0;
    g_autofree double *sums = g_new0(double, x.rows), *squares = g_new0(double, x.rows);
    for (ptrdiff_t s = 1; s < count; s++)
        DISPATCH(add_deviations)(view_column(x, s * x.cols / count), x.data, sums, squares, x.rows);
    for (ptrdiff_t i = 0; i < x.rows; i++) {
        double variance = (squares[i] - sums[i] * sums[i] / (double)count) / (double)count;
        if (variance > 0)
            squares[varying++] = variance;
    }
    return varying ? gsl_stats_select(squares, 1, varying, (varying - 1) / 2) : 0;
}

bool gram_resolves(View spectra)
{
    double variance = typical_variance(spectra), total = 0;
    for (ptrdiff_t j = 0; j < spectra.cols; j++)
        total += dense_dot(view_column(spectra, j), view_column(spectra, j), spectra.rows);
    return variance == 0 || total <= MOST_RATIO * variance * (double)(spectra.rows * spectra.cols);
}

bool spectra_mean(View spectra, Matrix *mean, Error *err)
{
    if (!matrix_alloc(mean, spectra.rows, 1, err))
        return false;
    for (ptrdiff_t j = 0; j < spectra.cols; j++)
        cblas_daxpy((int)spectra.rows, 1 / (double)spectra.cols, view_column(spectra, j), 1,
                    mean->data, 1);
    return true;
}

void spectra_subtract(Matrix *spectra, const double *origin)
{
    for (ptrdiff_t j = 0; j < spectra->cols; j++)
        cblas_daxpy((int)spectra->rows, -1, origin, 1, matrix_column(spectra, j), 1);
}
