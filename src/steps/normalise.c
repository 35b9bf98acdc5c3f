/* Giving every spectrum, or each of its blocks, the same size. */
#include <gsl/gsl_statistics_double.h>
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
static StepUse normalise_use(const Settings *settings)
{
    return settings->normalise == NORMALISE_PQN ? STEP_LEARNS : STEP_ALONE;
}

/* (x - mean) / deviation. A flat spectrum becomes zero. */
static void standardise(double *x, ptrdiff_t n)
{
    double first = x[0], sum = 0;
    for (ptrdiff_t i = 0; i < n; i++)
        sum += x[i] -= first;
    for (ptrdiff_t i = 0; i < n; i++)
        x[i] -= sum / (double)n;
    double squares = DISPATCH(magnitudes)(x, n).squares;
    DISPATCH(multiply_by)(x, squares > 0 ? sqrt((double)(n - 1) / squares) : 0, n);
}

/* Divides by the median quotient, over the points where both spectra are positive. */
static void divide_by_quotient(double *x, const double *reference, ptrdiff_t n)
{
    g_autofree double *quotients = g_new(double, n);
    size_t count = 0;
    for (ptrdiff_t i = 0; i < n; i++)
        if (x[i] > 0 && reference[i] > 0)
            quotients[count++] = x[i] / reference[i];
    if (count)
        DISPATCH(multiply_by)(x, 1 / gsl_stats_median(quotients, 1, count), n);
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
    if (how == NORMALISE_SNV)
        standardise(x, n);
    else
        DISPATCH(multiply_by)
    (x, 1 / (how == NORMALISE_UNIT_LENGTH ? sqrt(size.squares) : size.total), n);
    return true;
}

static bool normalise_treat(const Fit *fit, const Cases *cases, Matrix *spectra, Error *err)
{
    const double *reference = fit_part(fit, "quotient_reference").data;
    for (int b = 0; b < cases->axis->block_count; b++) {
        Matrix block = step_block(spectra, cases->axis, b);
        for (ptrdiff_t j = 0; j < block.cols; j++) {
            double *x = matrix_column(&block, j);
            if (!normalise(fit->settings->normalise, x, block.rows, cases->first + j + 1, err))
                return false;
            if (reference)
                divide_by_quotient(x, reference + cases->axis->blocks[b].start, block.rows);
        }
    }
    return true;
}

/* PQN's reference is the median of the training spectra, once each has a total of one. */
static bool normalise_fit(const Training *train, G_GNUC_UNUSED int k, Fit *fit, Error *err)
{
    g_auto(Matrix) totalled = {0}, by_point = {0}, reference = {0};
    if (!matrix_copy(train->spectra, &totalled, err)
        || !normalise_treat(fit, &(Cases){.axis = train->axis}, &totalled, err)
        || !matrix_transpose(view_of(&totalled), &by_point, err)
        || !matrix_alloc(&reference, totalled.rows, 1, err))
        return false;
    for (ptrdiff_t i = 0; i < reference.rows; i++)
        reference.data[i] = gsl_stats_median(matrix_column(&by_point, i), 1, by_point.rows);
    fit_put(fit, "quotient_reference", &reference);
    return true;
}

static Phrase normalise_phrase(const Settings *settings)
{
    static const char *const phrases[][2] = {
        [NORMALISE_UNIT_LENGTH] = {"scaled to unit length"},
        [NORMALISE_TOTAL] = {"scaled to a total absolute intensity of one"},
        [NORMALISE_NONE] = {"left unnormalised"},
        [NORMALISE_SNV] = {"turned into standard normal variates",
                           "Barnes RJ, Dhanoa MS, Lister SJ (1989). Standard normal variate "
                           "transformation and de-trending of near-infrared diffuse reflectance "
                           "spectra. Applied Spectroscopy 43(5):772-777."},
        [NORMALISE_PQN] = {"normalised by their probabilistic quotient to the median spectrum",
                           "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic "
                           "quotient normalization as robust method to account for dilution of "
                           "complex biological mixtures. Analytical Chemistry 78(13):4281-4290."}};
    return (Phrase){g_strdup(phrases[settings->normalise][0]), phrases[settings->normalise][1]};
}

const Stage step_normalise = {
    .name = "normalise",
    .version = 1,
    .use = normalise_use,
    .fit = normalise_fit,
    .treat = normalise_treat,
    .phrase = normalise_phrase,
    .saved =
        (const SavedPart[]){{"quotient_reference", "reference spectrum of normalise: pqn", false},
                            {0}},
};
