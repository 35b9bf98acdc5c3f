#include "analysis/stats/parametric.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_poly.h>
#include <gsl/gsl_sort.h>
#include <math.h>
#include <stdbool.h>

#include "core/sort.h"

enum { SHAPIRO_MOST = 5000 };

#define POLYNOMIAL(x, ...)                                                                         \
    gsl_poly_eval((const double[]){__VA_ARGS__},                                                   \
                  sizeof((const double[]){__VA_ARGS__}) / sizeof(double), x)

/** Whether a variance is no more than rounding leaves in values of this magnitude. */
static bool is_residue(double variance, double magnitude)
{
    return sqrt(variance) <= 1e-13 * magnitude;
}

Moments moments_of(const double *values, ptrdiff_t size)
{
    Moments m = {.size = size, .mean = NAN, .sd = NAN};
    double shift = 0;

    if (size == 0)
        return m;
    for (ptrdiff_t i = 0; i < size; i++) {
        shift += values[i] - values[0];
        m.largest = MAX(m.largest, fabs(values[i]));
    }
    m.mean = values[0] + shift / (double)size;
    for (ptrdiff_t i = 0; i < size; i++)
        m.squares += (values[i] - m.mean) * (values[i] - m.mean);
    if (size > 1)
        m.sd = sqrt(m.squares / (double)(size - 1));
    return m;
}

Anova anova(const Moments *groups, int count)
{
    Anova fit = {0, NAN, NAN, NAN, NAN, NAN, NAN, DEFINED};
    double size = 0, mean = 0, within = 0, between = 0, largest = 0;

    for (int g = 0; g < count; g++) {
        double n = (double)groups[g].size;

        if (n == 0)
            continue;
        double gap = groups[g].mean - mean;

        between += gap * gap * size * n / (size + n);
        size += n;
        mean += gap * n / size;
        within += groups[g].squares;
        largest = fmax(largest, groups[g].largest);
        fit.groups++;
    }
    if (fit.groups < 2) {
        fit.reason = ONE_GROUP;
        return fit;
    }
    fit.df_between = fit.groups - 1;
    fit.df_within = size - fit.groups;
    if (fit.df_within == 0 || is_residue(within / fit.df_within, largest)) {
        fit.reason = fit.df_within == 0 ? NO_REPLICATES : NO_VARIANCE_WITHIN;
        return fit;
    }
    fit.mean_square = within / fit.df_within;
    fit.f = between / fit.df_between / fit.mean_square;
    fit.eta2 = between / (between + within);
    fit.p = gsl_cdf_fdist_Q(fit.f, fit.df_between, fit.df_within);
    return fit;
}

Tukey tukey_kramer(const Anova *fit, Moments a, Moments b, RangeTables *tables)
{
    if (fit->reason != DEFINED)
        return (Tukey){NAN, NAN, NAN, fit->reason};
    double error = sqrt(fit->mean_square * (1 / (double)a.size + 1 / (double)b.size) / 2);
    double gap = a.mean - b.mean;
    double margin = error * studentised_range_critical(tables, fit->groups, fit->df_within);
    double p = studentised_range_tail(tables, fit->groups, fit->df_within, fabs(gap) / error);

    return (Tukey){gap - margin, gap + margin, p, DEFINED};
}

Cohen cohen_d(Moments a, Moments b)
{
    Anova fit = anova((const Moments[]){a, b}, 2);

    return (Cohen){(a.mean - b.mean) / sqrt(fit.mean_square), fit.reason};
}

/** Royston's (1992) weights of the n / 2 largest values, the very largest first. */
static void shapiro_weights(ptrdiff_t n, double *weights)
{
    double u = 1 / sqrt((double)n), total = 0, rest = 0.5;
    double corrections[] = {POLYNOMIAL(u, 0, .221157, -.147981, -2.07119, 4.434685, -2.706056),
                            POLYNOMIAL(u, 0, .042981, -.293762, -1.752461, 5.682633, -3.582633)};
    int corrected = n > 5 ? 2 : n > 3;

    for (ptrdiff_t i = 0; i < n / 2; i++) {
        weights[i] = gsl_cdf_ugaussian_Qinv(((double)i + 0.625) / ((double)n + 0.25));
        total += weights[i] * weights[i];
    }
    double remaining = total;

    for (int i = 0; i < corrected; i++) {
        remaining -= weights[i] * weights[i];
        weights[i] = weights[i] / sqrt(2 * total) + corrections[i];
        rest -= weights[i] * weights[i];
    }
    for (ptrdiff_t i = corrected; i < n / 2; i++)
        weights[i] *= sqrt(rest / remaining);
}

static double shapiro_p(double w, double n)
{
    double y = log1p(-w), mean, log_sd;

    if (n == 3)
        return fmax(0, 1 - 6 / M_PI * acos(sqrt(w)));
    if (n <= 11) {
        if (0.459 * n - 2.273 <= y)
            return 0;
        y = -log(0.459 * n - 2.273 - y);
        mean = POLYNOMIAL(n, .544, -.39978, .025054, -.0006714);
        log_sd = POLYNOMIAL(n, 1.3822, -.77857, .062767, -.0020322);
    } else {
        mean = POLYNOMIAL(log(n), -1.5861, -.31082, -.083751, .0038915);
        log_sd = POLYNOMIAL(log(n), -.4803, -.082676, .0030302);
    }
    return erfc((y - mean) / exp(log_sd) * M_SQRT1_2) / 2;
}

Shapiro shapiro_wilk(double *values, ptrdiff_t size)
{
    if (size < 3 || size > SHAPIRO_MOST)
        return (Shapiro){NAN, NAN, size < 3 ? TOO_FEW_VALUES : TOO_MANY_VALUES};
    Moments m = moments_of(values, size);

    if (is_residue(m.sd * m.sd, m.largest))
        return (Shapiro){NAN, NAN, NO_VARIANCE};
    g_autofree double *weights = g_new0(double, size);
    double slope = 0;

    sort_reals(values, size);
    shapiro_weights(size, weights);
    for (ptrdiff_t i = 0; i < size / 2; i++)
        slope += weights[i] * (values[size - 1 - i] - values[i]);
    double w = fmin(1, slope * slope / m.squares);

    return (Shapiro){w, shapiro_p(w, (double)size), DEFINED};
}

CorrectedT corrected_t(const double *differences, ptrdiff_t count, double test_over_train)
{
    Moments m = moments_of(differences, count);
    CorrectedT test = {m.mean, NAN, NAN, NAN, NAN, NAN, DEFINED};

    if (count < 2)
        test.reason = count == 0 ? NO_PAIRS : ONE_PAIR;
    else if (is_residue(m.sd * m.sd, 1))
        test.reason = is_residue(m.mean * m.mean, 1) ? NO_DIFFERENCES : CONSTANT_DIFFERENCE;
    if (test.reason != DEFINED)
        return test;
    double error = m.sd * sqrt(1 / (double)count + test_over_train);

    test.df = (double)count - 1;
    test.t = m.mean / error;
    test.p = gsl_cdf_fdist_Q(test.t * test.t, 1, test.df);
    double margin = error * gsl_cdf_tdist_Qinv(0.025, test.df);

    test.low = m.mean - margin;
    test.high = m.mean + margin;
    return test;
}

void holm_adjust(double *p, ptrdiff_t count)
{
    g_autofree double *keys = g_new(double, count + 1);
    g_autofree size_t *order = g_new(size_t, count + 1);
    ptrdiff_t family = 0;
    double adjusted = 0;

    for (ptrdiff_t i = 0; i < count; i++) {
        keys[i] = isnan(p[i]) ? INFINITY : p[i];
        family += !isnan(p[i]);
    }
    gsl_sort_index(order, keys, 1, count);
    for (ptrdiff_t i = 0; i < family; i++) {
        adjusted = fmax(adjusted, (double)(family - i) * p[order[i]]);
        p[order[i]] = fmin(1, adjusted);
    }
}
