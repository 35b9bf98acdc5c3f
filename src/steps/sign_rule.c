#include "steps/sign_rule.h"

#include <math.h>

#include "settings/settings.h"

void sign_rule_learn(int rule, View training, SignRule *sign)
{
    *sign = (SignRule){.rule = rule};
    if (rule == NEGATIVES_RAW)
        return;
    g_autofree bool *negative_at = g_new0(bool, training.rows);
    ptrdiff_t negatives = 0;
    double lowest = 0;
    for (ptrdiff_t j = 0; j < training.cols; j++) {
        const double *x = view_column(training, j);
        for (ptrdiff_t i = 0; i < training.rows; i++) {
            negative_at[i] |= x[i] < 0;
            negatives += x[i] < 0;
        }
        for (ptrdiff_t i = 0; rule == NEGATIVES_SHIFT && i < training.rows; i++)
            lowest = MIN(lowest, x[i]);
    }
    sign->shift = -lowest;
    sign->changed_share =
        lowest < 0 ? 1 : (double)negatives / (double)(training.rows * training.cols);
    if (rule != NEGATIVES_SPLIT)
        return;
    sign->split_points = g_new(int, training.rows);
    for (int i = 0; i < training.rows; i++)
        if (negative_at[i])
            sign->split_points[sign->split_count++] = i;
}

/* Noise changes sign at random, so a branch would be mispredicted half the time. */
static double positive(double x)
{
    return (x + fabs(x)) / 2;
}

bool sign_rule_apply(const SignRule *sign, Matrix *spectra, Error *err)
{
    if (sign->rule == NEGATIVES_RAW)
        return true;
    ptrdiff_t d = spectra->rows;
    Matrix out = *spectra;
    if (sign->split_count && !matrix_alloc(&out, d + sign->split_count, spectra->cols, err))
        return false;
    for (ptrdiff_t j = 0; j < spectra->cols; j++) {
        const double *x = matrix_column(spectra, j);
        double *y = matrix_column(&out, j), shift = sign->shift;
        for (int i = 0; i < sign->split_count; i++)
            y[d + i] = positive(-x[sign->split_points[i]]);
        if (sign->rule == NEGATIVES_ABS)
            for (ptrdiff_t i = 0; i < d; i++)
                y[i] = fabs(x[i]);
        else
            for (ptrdiff_t i = 0; i < d; i++)
                y[i] = positive(x[i] + shift);
    }
    if (sign->split_count)
        matrix_free(spectra);
    *spectra = out;
    return true;
}

bool sign_rule_display(const SignRule *sign, View sources, Matrix *shown, Error *err)
{
    ptrdiff_t d = sources.rows - sign->split_count;
    if (!matrix_copy(view_rows(sources, 0, d), shown, err))
        return false;
    for (ptrdiff_t k = 0; k < sources.cols; k++)
        for (int i = 0; i < sign->split_count; i++)
            matrix_column(shown, k)[sign->split_points[i]] -= view_column(sources, k)[d + i];
    return true;
}

char *sign_rule_describe(const SignRule *sign)
{
    static const char *const effects[] = {
        [NEGATIVES_SPLIT] = "`negatives: split` moves them to points of their own",
        [NEGATIVES_ABS] = "`negatives: abs` drops their sign",
        [NEGATIVES_CLIP] = "`negatives: clip` sets them to zero"};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (!(sign->changed_share > 0))
        return NULL;
    if (sign->rule == NEGATIVES_SHIFT)
        return g_strdup("Some values are negative; `negatives: shift` raises all (100%)");
    return g_strdup_printf(
        "%s%% of the values are negative; %s",
        g_ascii_formatd(digits, sizeof digits, "%.3g", 100 * sign->changed_share),
        effects[sign->rule]);
}

void sign_rule_free(SignRule *sign)
{
    g_free(sign->split_points);
    *sign = (SignRule){0};
}
