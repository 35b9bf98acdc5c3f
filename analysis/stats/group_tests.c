#include "analysis/stats/group_tests.h"

#include <math.h>

/** Describes each group, and tests the means and the residuals. */
static void test_means(Group *groups, int count, GroupTests *tests)
{
    g_autofree Moments *moments = g_new0(Moments, count + 1);
    ptrdiff_t room = 1, total = 0;

    for (int g = 0; g < count; g++)
        room += groups[g].sample.size;
    g_autofree double *residuals = g_new0(double, room);

    for (int g = 0; g < count; g++) {
        double *values = residuals + total;
        ptrdiff_t size = 0;

        for (ptrdiff_t i = 0; i < groups[g].sample.size; i++)
            if (!isnan(groups[g].sample.values[i]))
                values[size++] = groups[g].sample.values[i];
        groups[g].moments = moments[g] = moments_of(values, size);
        groups[g].shapiro = shapiro_wilk(values, size);
        for (ptrdiff_t i = 0; i < size; i++)
            values[i] -= moments[g].mean;
        total += size;
    }
    tests->anova = anova(moments, count);
    tests->residuals = tests->anova.reason == DEFINED ? shapiro_wilk(residuals, total)
                                                      : (Shapiro){NAN, NAN, tests->anova.reason};
}

static bool has_blocks(const Group *group)
{
    return group->moments.size > 0 && !group->unpaired;
}

static Friedman test_blocks(Group *groups, int count)
{
    g_autofree Sample *samples = g_new0(Sample, count + 1);
    g_autofree double *ranks = g_new0(double, count + 1);
    int used = 0;

    for (int g = 0; g < count; g++)
        if (has_blocks(&groups[g]))
            samples[used++] = groups[g].sample;
    Friedman test = friedman(samples, used, ranks);

    for (int g = count - 1; g >= 0; g--)
        groups[g].mean_rank = has_blocks(&groups[g]) ? ranks[--used] : NAN;
    return test;
}

static PairTests test_pair(const Group *groups, int a, int b, const Anova *fit, RangeTables *tables)
{
    const Group *first = &groups[a], *second = &groups[b];
    Sample partner = first->unpaired == second->unpaired ? second->sample : (Sample){0};
    PairTests pair = {.a = a, .b = b, .difference = first->moments.mean - second->moments.mean};

    pair.tukey = tukey_kramer(fit, first->moments, second->moments, tables);
    pair.cohen = cohen_d(first->moments, second->moments);
    pair.mann_whitney = mann_whitney(first->sample, second->sample);
    pair.wilcoxon = wilcoxon(first->sample, partner, &pair.wilcoxon_pairs);
    return pair;
}

GroupTests group_tests(Group *groups, int count, RangeTables *tables)
{
    GroupTests tests = {.pairs = g_new0(PairTests, (size_t)count * (count - 1) / 2 + 1)};

    test_means(groups, count, &tests);
    tests.friedman = test_blocks(groups, count);
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            if (groups[a].moments.size > 0 && groups[b].moments.size > 0)
                tests.pairs[tests.pair_count++] = test_pair(groups, a, b, &tests.anova, tables);
    return tests;
}

void group_tests_free(GroupTests *tests)
{
    g_free(tests->pairs);
    *tests = (GroupTests){0};
}
