#include "analysis/study/pooled_ranks.h"

#include "analysis/stats/rank_tests.h"

#define PAIR "source_count other_source_count"

/* The test BERs at one count, by problem and decomposition. Returns how many are defined. */
static int gather(const SavedStudy *study, int count, double *values)
{
    int defined = 0;

    for (int problem = 0; problem < study->problems; problem++)
        for (int d = 0; d < study->decompositions.count; d++, values++) {
            bool of_sources =
                !decomposition_counts_peaks(study, d) && study->source_count->ints[count] > 0;

            *values = of_sources ? STATISTIC(study, "observation", problem, 0, d, count) : NAN;
            defined += !isnan(*values);
        }
    return defined;
}

void pooled_ranks_add(const SavedStudy *study)
{
    if (study->problems < 2)
        return;
    const char *unit = "the mean over folds and repeats of one method in one problem";
    Variable *sizes = statistic_add(study, "pooled_size", TYPE_INT, "source_count",
                                    "observations in all problems");
    Variable *unpaired =
        statistic_add_p(study, "pooled_mann_whitney_p", PAIR, "p of the Mann-Whitney test", unit);
    Variable *paired =
        statistic_add_p(study, "pooled_wilcoxon_p", PAIR, "p of Wilcoxon's signed-rank test", unit);
    ptrdiff_t size = (ptrdiff_t)study->problems * study->decompositions.count, pairs;
    g_autofree double *values = g_new(double, size * study->counts);

    for (int a = 0; a < study->counts; a++) {
        sizes->ints[a] = gather(study, a, values + a * size);
        for (int b = 0; b < a; b++) {
            Sample first = {values + a * size, size}, second = {values + b * size, size};

            if (!sizes->ints[a] || !sizes->ints[b])
                continue;
            unpaired->doubles[AT(unpaired, a, b)] = unpaired->doubles[AT(unpaired, b, a)] =
                mann_whitney(first, second).p;
            paired->doubles[AT(paired, a, b)] = paired->doubles[AT(paired, b, a)] =
                wilcoxon(first, second, &pairs).p;
        }
    }
}
