/* Compressing large intensities, with their sign kept. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "kernels/scaling.h"
#include "steps/steps.h"

static StepUse transform_use(const Settings *settings)
{
    return settings->transform == TRANSFORM_NONE ? STEP_OFF : STEP_ALONE;
}

/* asinh(x / t) is linear below t and logarithmic above. The typical intensity t is the median
 * magnitude, or a tenth of the mean one where most points are empty, so the gain drops out. */
static void take_logarithms(double *x, ptrdiff_t n)
{
    g_autofree double *sizes = g_new(double, n);
    double mean = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        sizes[i] = fabs(x[i]);
        mean += sizes[i] / (double)n;
    }
    double typical = fmax(gsl_stats_median(sizes, 1, n), mean / 10);
    for (ptrdiff_t i = 0; typical > 0 && i < n; i++) {
        double size = fabs(x[i]) / typical;
        x[i] = size == 0 ? 0 : copysign(log(size + sqrt(size * size + 1)), x[i]);
    }
}

static void compress(int how, double *x, ptrdiff_t n)
{
    if (how == TRANSFORM_LOG)
        take_logarithms(x, n);
    if (how == TRANSFORM_SQRT)
        DISPATCH(signed_sqrt)(x, n);
    for (ptrdiff_t i = 0; how == TRANSFORM_LOG1P && i < n; i++)
        if (x[i] != 0)
            x[i] = copysign(log1p(fabs(x[i])), x[i]);
}

static bool transform_treat(const Fit *fit, const Cases *cases, Matrix *spectra,
                            G_GNUC_UNUSED Error *err)
{
    for (int b = 0; b < cases->axis->block_count; b++) {
        Matrix block = step_block(spectra, cases->axis, b);
        for (ptrdiff_t j = 0; j < block.cols; j++)
            compress(fit->settings->transform, matrix_column(&block, j), block.rows);
    }
    return true;
}

static Phrase transform_phrase(const Settings *settings)
{
    static const char *const by[] = {[TRANSFORM_SQRT] = "square root",
                                     [TRANSFORM_LOG] =
                                         "logarithm (the inverse hyperbolic sine of each intensity "
                                         "over its spectrum’s typical one)",
                                     [TRANSFORM_LOG1P] = "logarithm"};
    return (Phrase){.text = g_strconcat("transformed by a signed ", by[settings->transform], NULL)};
}

const Stage step_transform = {.name = "transform",
                              .version = 1,
                              .use = transform_use,
                              .treat = transform_treat,
                              .phrase = transform_phrase};
