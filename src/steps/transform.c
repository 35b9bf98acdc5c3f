/* Compressing large intensities, with their sign kept. */
#include <math.h>

#include "kernels/scaling.h"
#include "steps/steps.h"

static StepUse transform_use(const Settings *settings)
{
    return settings->transform == TRANSFORM_NONE ? STEP_OFF : STEP_ALONE;
}

static void compress(int how, double *x, ptrdiff_t n)
{
    if (how == TRANSFORM_SQRT)
        DISPATCH(signed_sqrt)(x, n);
    for (ptrdiff_t i = 0; how == TRANSFORM_LOG && i < n; i++)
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
    return (Phrase){.text = g_strconcat(
                        "transformed by a signed ",
                        settings->transform == TRANSFORM_SQRT ? "square root" : "logarithm", NULL)};
}

const Stage step_transform = {.name = "transform",
                              .version = 1,
                              .use = transform_use,
                              .treat = transform_treat,
                              .phrase = transform_phrase};
