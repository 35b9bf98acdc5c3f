/* Giving every spectrum, or each of its blocks, the same size. */
#include <math.h>

#include "kernels/scaling.h"
#include "steps/steps.h"

/* Between this and its inverse, squares neither overflow nor lose digits. */
static const double SAFE_MAGNITUDE = 1e100;

static bool is_safe(double largest)
{
    return largest == 0 || (largest <= SAFE_MAGNITUDE && largest >= 1 / SAFE_MAGNITUDE);
}

/* Even `none` must look at the magnitudes. */
static StepUse normalise_use(G_GNUC_UNUSED const Settings *settings)
{
    return STEP_ALONE;
}

static bool normalise(int how, double *x, ptrdiff_t n, ptrdiff_t number, Error *err)
{
    Magnitudes size = DISPATCH(magnitudes)(x, n);
    if (!isfinite(size.largest))
        return error_set(err, ERROR_INPUT,
                         "spectrum %td is too large to hold once its baseline is removed", number);
    if (how == NORMALISE_NONE || size.largest == 0)
        return is_safe(size.largest)
               || error_set(err, ERROR_INPUT,
                            "spectrum %td peaks at %g, too far from 1 to be squared; rescale "
                            "the intensities, or do not set normalise: none",
                            number, size.largest);
    if (!is_safe(size.largest)) {
        for (ptrdiff_t i = 0; i < n; i++)
            x[i] /= size.largest;
        size = DISPATCH(magnitudes)(x, n);
    }
    DISPATCH(multiply_by)(x, 1 / (how == NORMALISE_TOTAL ? size.total : sqrt(size.squares)), n);
    return true;
}

static bool normalise_treat(const Fit *fit, const Cases *cases, Matrix *spectra, Error *err)
{
    for (int b = 0; b < cases->axis->block_count; b++) {
        Matrix block = step_block(spectra, cases->axis, b);
        for (ptrdiff_t j = 0; j < block.cols; j++)
            if (!normalise(fit->settings->normalise, matrix_column(&block, j), block.rows,
                           cases->first + j + 1, err))
                return false;
    }
    return true;
}

static Phrase normalise_phrase(const Settings *settings)
{
    static const char *const phrases[] = {[NORMALISE_UNIT_LENGTH] = "scaled to unit length",
                                          [NORMALISE_TOTAL] =
                                              "scaled to a total absolute intensity of one",
                                          [NORMALISE_NONE] = "left unnormalised"};
    return (Phrase){.text = g_strdup(phrases[settings->normalise])};
}

const Stage step_normalise = {.name = "normalise",
                              .version = 1,
                              .use = normalise_use,
                              .treat = normalise_treat,
                              .phrase = normalise_phrase};
