#include "analysis/study/peak_tests.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

#include "analysis/stats/rank_tests.h"
#include "core/sort.h"

/* Up to this many values, mann_whitney counts its p. */
enum { MOST_EXACT = 50 };

Sides sides_of(const SavedStudy *study, const Members *members, int class)
{
    Sides sides = {members, class, g_new(int, members->count), {0}, g_new0(double, members->count)};
    int total = 0;

    for (int side = 0; side < 2; side++) {
        g_autofree int *number = g_new0(int, study->samples); /* per patient, from 1 */

        for (int i = 0; i < members->count; i++) {
            int *own = &number[members->patients[i]];

            if ((members->classes[i] == class) != side)
                continue;
            sides.units[side] += !*own;
            *own = *own ? *own : ++total;
            sides.unit[i] = *own - 1;
            sides.sizes[*own - 1]++;
        }
    }
    return sides;
}

void sides_free(Sides *sides)
{
    g_free(sides->unit);
    g_free(sides->sizes);
}

static double *unit_means(const Sides *sides, const double *values)
{
    double *means = g_new0(double, sides->members->count);

    for (int i = 0; i < sides->members->count; i++)
        means[sides->unit[i]] += values[i] / sides->sizes[sides->unit[i]];
    return means;
}

static double mean_gap(const Sides *sides, const double *means)
{
    return gsl_stats_mean(means + sides->units[0], 1, sides->units[1])
           - gsl_stats_mean(means, 1, sides->units[0]);
}

/* The variance of d is 1/n0 + 1/n1 + d^2 / (2 (n0 + n1)) (Hedges and Olkin 1985). */
Estimate peak_effect(const Sides *sides, const double *values)
{
    g_autofree double *means = unit_means(sides, values);
    double rest = sides->units[0], own = sides->units[1];
    double squares = gsl_stats_tss(means, 1, sides->units[0])
                     + gsl_stats_tss(means + sides->units[0], 1, sides->units[1]);

    if (!(squares > 0))
        return (Estimate){NAN, NAN, NAN};
    double d = mean_gap(sides, means) / sqrt(squares / (rest + own - 2));
    double reach =
        gsl_cdf_ugaussian_Qinv(ALPHA / 2) * sqrt(1 / rest + 1 / own + d * d / (2 * (rest + own)));

    return (Estimate){d, d - reach, d + reach};
}

/* Spectra are ranked before a patient's are averaged, since a mean of several skewed values tends
 * to outrank a single one. The variance is that of one untied rank, n (n + 1) / 12: replicates and
 * ties only lower it, and Bonferroni's bound asks for tails so far out that a fitted one would
 * fail. */
double peak_p(const Sides *sides, const double *values)
{
    int n = sides->members->count, rest = sides->units[0], own = sides->units[1];
    g_autofree double *sorted = g_memdup2(values, sizeof(double) * n), *ranks = g_new(double, n);

    sort_reals(sorted, n);
    g_autofree int *below = count_below(sorted, n, values, n), *ties = g_new0(int, n);

    for (int i = 0; i < n; i++)
        ties[below[i]]++;
    for (int i = 0; i < n; i++)
        ranks[i] = below[i] + (ties[below[i]] + 1) / 2.0;
    g_autofree double *means = unit_means(sides, ranks);

    if (rest + own == n && n <= MOST_EXACT)
        return mann_whitney((Sample){means, rest}, (Sample){means + rest, own}).p;
    double variance = n * (n + 1.0) / 12 * (1.0 / rest + 1.0 / own);

    return 2 * gsl_cdf_ugaussian_Q(fabs(mean_gap(sides, means)) / sqrt(variance));
}
