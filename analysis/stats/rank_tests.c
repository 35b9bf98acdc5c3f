#include "analysis/stats/rank_tests.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

#include "core/sort.h"

enum { EXACT_MOST = 50, GROUP_BITS = 14 };

/** What values are multiplied by before rounding, so that rounding errors do not break ties. It
 * keeps 12 decimals of values from 0.1 to 100, and as many digits in any other unit. */
static double rounding_scale(const Sample *samples, int count)
{
    double largest = 0;

    for (int g = 0; g < count; g++)
        for (ptrdiff_t i = 0; i < samples[g].size; i++)
            if (fabs(samples[g].values[i]) > largest)
                largest = fabs(samples[g].values[i]);
    double digits = ceil(log10(fmax(largest, 1e-290)));

    return pow(10, 12 - digits + CLAMP(digits, 0, 2));
}

/** Rounded and shifted to be positive, in 48 bits. */
static uint64_t key_of(double value, double scale)
{
    return (uint64_t)(llrint(value * scale) + (1LL << 47));
}

/** A walk over sorted keys whose lowest bit marks the values of interest. */
typedef struct {
    double marked_ranks; /* their sum */
    double tie_term;     /* the sum of t^3 - t over runs of t ties */
    int runs[EXACT_MOST], run_count;
} Ranking;

static Ranking rank_marked(uint64_t *keys, ptrdiff_t count)
{
    Ranking ranking = {0};

    sort_keys(keys, count, 1);
    for (ptrdiff_t i = 0, end; i < count; i = end) {
        end = end_of_ties(keys, i, count, 1);
        double ties = (double)(end - i), marked = 0;

        for (ptrdiff_t j = i; j < end; j++)
            marked += (double)(keys[j] & 1);
        ranking.marked_ranks += marked * (double)(i + end + 1) / 2;
        ranking.tie_term += ties * (ties * ties - 1);
        if (count <= EXACT_MOST)
            ranking.runs[ranking.run_count++] = (int)ties;
    }
    return ranking;
}

static double normal_two_sided(double distance, double variance)
{
    return distance > 0 ? erfc(distance / sqrt(2 * variance)) : 1;
}

/** Twice the smaller tail. ways[s] counts the outcomes of statistic s, out of `total`. */
static double doubled_tail(const double *ways, int observed, double total)
{
    double below = 0;

    for (int s = 0; s < observed; s++)
        below += ways[s];
    return fmin(1, 2 * fmin(below + ways[observed], total - below) / total);
}

static void add_scaled(double *restrict to, const double *restrict from, double factor, int count)
{
    for (int i = 0; i < count; i++)
        to[i] += factor * from[i];
}

/* ways[k][s] counts the choices of k values, among the runs so far, whose doubled U is s. That U
 * never falls, so counting stops at the observed one; ranking from the nearer end keeps it small.
 */
static double exact_mann_whitney(const Ranking *ranking, int n1, int n2, double u)
{
    bool reversed = 2 * u > n1 * n2;
    int observed = (int)(2 * (reversed ? n1 * n2 - u : u)), seen = 0;
    ptrdiff_t width = observed + 1;
    g_autofree double *ways = g_new0(double, (n1 + 1) * width);

    ways[0] = 1;
    for (int r = 0; r < ranking->run_count; r++) {
        int ties = ranking->runs[reversed ? ranking->run_count - 1 - r : r];

        for (int k = MIN(seen, n1 - 1); k >= MAX(0, seen - n2); k--) {
            double choices = 1;

            for (int j = 1; j <= MIN(ties, n1 - k); j++) {
                int gain = j * (2 * (seen - k) + ties - j);

                choices = choices * (ties - j + 1) / j;
                if (gain <= observed)
                    add_scaled(ways + (k + j) * width + gain, ways + k * width, choices,
                               MIN(2 * k * (seen - k), observed - gain) + 1);
            }
        }
        seen += ties;
    }
    return doubled_tail(ways + n1 * width, observed, round(gsl_sf_choose(n1 + n2, n1)));
}

static ptrdiff_t append_keys(Sample sample, double scale, bool marked, uint64_t *keys)
{
    ptrdiff_t count = 0;

    for (ptrdiff_t i = 0; i < sample.size; i++)
        if (!isnan(sample.values[i]))
            keys[count++] = key_of(sample.values[i], scale) << 1 | marked;
    return count;
}

RankTest mann_whitney(Sample a, Sample b)
{
    double scale = rounding_scale((const Sample[]){a, b}, 2);
    g_autofree uint64_t *keys = g_new(uint64_t, a.size + b.size);
    ptrdiff_t first = append_keys(a, scale, true, keys);
    ptrdiff_t count = first + append_keys(b, scale, false, keys + first);
    Ranking ranking = rank_marked(keys, count);
    double n = (double)count, n1 = (double)first, n2 = n - n1;
    RankTest test = {.statistic = ranking.marked_ranks - n1 * (n1 + 1) / 2,
                     .least_p = fmin(1, 2 * exp(-gsl_sf_lnchoose(count, first))),
                     .exact = count <= EXACT_MOST,
                     .reason = DEFINED};

    if (test.exact)
        test.p = exact_mann_whitney(&ranking, (int)n1, (int)n2, test.statistic);
    else
        test.p = normal_two_sided(fabs(test.statistic - n1 * n2 / 2) - 0.5,
                                  n1 * n2 / 12 * (n + 1 - ranking.tie_term / (n * (n - 1))));
    return test;
}

/* ways[s] counts the subsets whose doubled ranks sum to s. */
static double exact_wilcoxon(const Ranking *ranking, int n, double statistic)
{
    int observed = (int)fmin(2 * statistic, n * (n + 1) - 2 * statistic), seen = 0;
    g_autofree double *ways = g_new0(double, observed + 1);

    ways[0] = 1;
    for (int r = 0; r < ranking->run_count; r++) {
        int rank = 2 * seen + ranking->runs[r] + 1;

        for (int tie = 0; tie < ranking->runs[r]; tie++, seen++)
            for (int s = observed; s >= rank; s--)
                ways[s] += ways[s - rank];
    }
    return doubled_tail(ways, observed, ldexp(1, n));
}

RankTest wilcoxon(Sample a, Sample b, ptrdiff_t *pairs)
{
    double scale = rounding_scale((const Sample[]){a, b}, 2);
    ptrdiff_t size = MIN(a.size, b.size), count = 0;
    g_autofree uint64_t *keys = g_new(uint64_t, size + 1);
    bool paired = false;

    for (ptrdiff_t i = 0; i < size; i++) {
        double difference = a.values[i] - b.values[i];

        if (isnan(difference))
            continue;
        paired = true;
        keys[count] = (uint64_t)llrint(fabs(difference) * scale) << 1 | (difference > 0);
        count += keys[count] > 1;
    }
    *pairs = count;
    if (!paired)
        return (RankTest){NAN, NAN, NAN, false, NO_PAIRS};
    if (count == 0)
        return (RankTest){0, 1, 1, true, NO_DIFFERENCES};
    Ranking ranking = rank_marked(keys, count);
    double n = (double)count;
    RankTest test = {ranking.marked_ranks, NAN, exp2(1 - n), count <= EXACT_MOST, DEFINED};

    if (test.exact)
        test.p = exact_wilcoxon(&ranking, (int)count, test.statistic);
    else
        test.p = normal_two_sided(fabs(test.statistic - n * (n + 1) / 4),
                                  n * (n + 1) * (2 * n + 1) / 24 - ranking.tie_term / 48);
    return test;
}

static bool block_keys(const Sample *groups, int count, ptrdiff_t row, double scale, uint64_t *keys)
{
    for (int g = 0; g < count; g++) {
        if (row >= groups[g].size || isnan(groups[g].values[row]))
            return false;
        keys[g] = key_of(groups[g].values[row], scale) << GROUP_BITS | (uint64_t)g;
    }
    sort_keys(keys, count, GROUP_BITS);
    return true;
}

Friedman friedman(const Sample *groups, int count, double *mean_ranks)
{
    Friedman test = {NAN, NAN, NAN, 0, DEFINED};
    g_autofree uint64_t *keys = g_new(uint64_t, count + 1);
    g_autofree double *sums = g_new0(double, count + 1);
    double scale = rounding_scale(groups, count), middle = (count + 1) / 2.0;
    double squares = 0, squared_sums = 0;

    g_assert(count <= FRIEDMAN_MOST_GROUPS);
    for (ptrdiff_t row = 0; count > 0 && row < groups[0].size; row++) {
        if (!block_keys(groups, count, row, scale, keys))
            continue;
        test.blocks++;
        for (ptrdiff_t i = 0, end; i < count; i = end) {
            end = end_of_ties(keys, i, count, GROUP_BITS);
            double centred = (double)(i + end + 1) / 2 - middle;

            for (ptrdiff_t j = i; j < end; j++)
                sums[keys[j] % FRIEDMAN_MOST_GROUPS] += centred;
            squares += (double)(end - i) * centred * centred;
        }
    }
    for (int g = 0; g < count; g++) {
        mean_ranks[g] = test.blocks > 0 ? middle + sums[g] / (double)test.blocks : NAN;
        squared_sums += sums[g] * sums[g];
    }
    if (count < 2 || test.blocks < 2 || squares == 0) {
        test.reason = count < 2 ? ONE_GROUP : test.blocks < 2 ? FEW_BLOCKS : ALL_TIED;
        return test;
    }
    test.df = count - 1;
    test.chi2 = test.df * squared_sums / squares;
    test.p = gsl_cdf_chisq_Q(test.chi2, test.df);
    return test;
}
