#include "analysis/study/answer.h"

#include "analysis/study/bootstrap.h"
#include "analysis/study/selection.h"
#include "core/sort.h"

#define ALPHA 0.05

static void define_estimate(const SavedStudy *study, const char *name, const char *dimensions,
                            const char *long_name)
{
    g_autofree char *low = g_strconcat(name, "_low", NULL),
                    *high = g_strconcat(name, "_high", NULL);

    statistic_add(study, name, TYPE_DOUBLE, dimensions, long_name);
    statistic_add(study, low, TYPE_DOUBLE, dimensions, "lower 95% limit, from resampling patients");
    statistic_add(study, high, TYPE_DOUBLE, dimensions,
                  "upper 95% limit, from resampling patients");
}

static void put_estimate(const SavedStudy *study, const char *name, ptrdiff_t offset,
                         Estimate estimate)
{
    g_autofree char *low = g_strconcat(name, "_low", NULL),
                    *high = g_strconcat(name, "_high", NULL);

    statistic_put(study, name, offset, estimate.value);
    statistic_put(study, low, offset, estimate.low);
    statistic_put(study, high, offset, estimate.high);
}

bool answer_define(const SavedStudy *study, Error *err)
{
    const char *unit =
        variable_attribute(statistic(study, "methods_corrected_holm_p"), "sampling_unit");

    define_estimate(study, "mean_ber", CONFIGURATION, "pooled BER, averaged over repeats");
    define_estimate(study, "best_ber", "problem", "lowest mean BER, which is optimistic");
    define_estimate(study, "selected_ber", "problem", "BER under nested selection");
    define_estimate(study, "method_ber", "problem method", "BER at inner-selected source counts");
    statistic_add(study, "best_method", TYPE_INT, "problem", "best method: index into method");
    statistic_add(study, "best_source_count", TYPE_INT, "problem",
                  "best count: index into source_count");
    statistic_add(study, "method_best_count", TYPE_INT, "problem method",
                  "the method's best count: index into source_count");
    statistic_add(study, "selected_share", TYPE_DOUBLE, CONFIGURATION,
                  "share of folds that selected it");
    statistic_add(study, "chance_ber", TYPE_DOUBLE, "problem", "BER of guessing");
    statistic_add(study, "beats_chance", TYPE_SHORT, "problem",
                  "1 if the selected BER beats chance");
    statistic_add(study, "versus_best", TYPE_SHORT, "problem method",
                  "0 cannot be told from the best method, 1 worse, 2 better");
    statistic_add_p(study, "versus_best_p", "problem method", "corrected t with Holm's adjustment",
                    unit);
    statistic_add_reason(study, "versus_best_reason", "problem method");
    statistic_add(study, "fit_count", TYPE_INT, "problem", "cells of the grid");
    statistic_add(study, "failed_count", TYPE_INT, "problem", "cells whose fit failed");
    if (!dataset_find(study->file.dataset, "permuted_ber"))
        return true;
    statistic_add_p(study, "permutation_p", "problem", "permutation test of the lowest pooled BER",
                    "one patient");
    return dataset_need(study->file.dataset, "permuted_ber", TYPE_DOUBLE,
                        CONFIGURATION " permutation", err);
}

static int complete_repeats(const SavedStudy *study, int problem, int configuration)
{
    const double *bers = study->pooled_ber->doubles
                         + configuration_offset(study, problem, configuration) * study->repeats;
    int complete = 0;

    for (int r = 0; r < study->repeats; r++)
        complete += !isnan(bers[r]);
    return complete;
}

/** Of one method or ANY. A mean over fewer repeats is noisier, so it ranks behind the others. */
static int best_configuration(const SavedStudy *study, int problem, const Estimate *estimates,
                              int method)
{
    int best = NO_CHOICE, most = 0;

    for (int k = 0; k < study->counts; k++)
        for (int m = 0; m < study->methods; m++) {
            int c = m * study->counts + k;

            if ((method != ANY && m != method) || isnan(estimates[c].value))
                continue;
            int complete = complete_repeats(study, problem, c);

            if (best == NO_CHOICE || complete > most
                || (complete == most && estimates[c].value < estimates[best].value - BER_TIE)) {
                best = c;
                most = complete;
            }
        }
    return best;
}

static void put_verdicts(const SavedStudy *study, int problem, int best_method)
{
    const Variable *p = statistic(study, "methods_corrected_holm_p");
    const Variable *gap = statistic(study, "methods_corrected_difference");
    const Variable *reason = statistic(study, "methods_corrected_reason");

    for (int m = 0; m < study->methods; m++) {
        ptrdiff_t pair = AT(p, problem, 0, m, best_method), offset = problem * study->methods + m;
        Versus sign = gap->doubles[pair] > 0 ? VERSUS_WORSE : VERSUS_BETTER;

        statistic_put(study, "versus_best_p", offset, p->doubles[pair]);
        statistic_put(study, "versus_best_reason", offset, reason->shorts[pair]);
        if (!isnan(p->doubles[pair]) || reason->shorts[pair] == NO_DIFFERENCES)
            statistic_put(study, "versus_best", offset,
                          p->doubles[pair] <= ALPHA ? sign : VERSUS_SAME);
    }
}

static void put_best(const SavedStudy *study, int problem, const Estimate *estimates)
{
    int best = best_configuration(study, problem, estimates, ANY);

    if (best == NO_CHOICE)
        return;
    int method = best / study->counts;

    statistic_put(study, "best_method", problem, method);
    statistic_put(study, "best_source_count", problem, best % study->counts);
    put_estimate(study, "best_ber", problem, estimates[best]);
    put_verdicts(study, problem, method);
    for (int m = 0; m < study->methods; m++) {
        int own = best_configuration(study, problem, estimates, m);

        if (own != NO_CHOICE)
            statistic_put(study, "method_best_count", problem * study->methods + m,
                          own % study->counts);
    }
}

static void count_cells(const SavedStudy *study, int problem)
{
    g_autofree int *choices = select_inner(study, problem, ANY, ANY);
    double fits = 0, failures = 0, choices_made = 0;

    for (ptrdiff_t s = 0; s < split_count(study); s++)
        choices_made += choices[s] != NO_CHOICE;
    for (int c = 0; c < study->configurations; c++) {
        const int16_t *failed = study->failed->shorts + cell_offset(study, problem, c, 0);
        double cells = 0, chosen = 0;

        for (ptrdiff_t s = 0; s < split_count(study); s++) {
            cells += failed[s] >= 0;
            failures += failed[s] > 0;
            chosen += choices[s] == c;
        }
        fits += cells;
        if (cells > 0)
            statistic_put(study, "selected_share", configuration_offset(study, problem, c),
                          chosen / choices_made);
    }
    statistic_put(study, "fit_count", problem, fits);
    statistic_put(study, "failed_count", problem, failures);
}

/** Puts the permutation p-value, if any; true if it could have been significant and is not. */
static bool permutations_disagree(const SavedStudy *study, int problem)
{
    const Variable *permuted = dataset_find(study->file.dataset, "permuted_ber");
    double observed = NAN, reached = 1;

    if (!permuted)
        return false;
    ptrdiff_t count = dataset_length(study->file.dataset, "permutation");
    ptrdiff_t first = configuration_offset(study, problem, 0), end = first + study->configurations;

    for (ptrdiff_t c = first; c < end; c++)
        observed = fmin(observed, study->pooled_ber->doubles[c * study->repeats]);
    if (isnan(observed))
        return false;
    for (ptrdiff_t b = 0; b < count; b++) {
        double lowest = NAN;

        for (ptrdiff_t c = first; c < end; c++)
            lowest = fmin(lowest, permuted->doubles[c * count + b]);
        reached += !(lowest > observed + BER_TIE);
    }
    double draws = (double)count + 1;

    statistic_put(study, "permutation_p", problem, reached / draws);
    return 1 / draws <= ALPHA && reached / draws > ALPHA;
}

/** The standard deviation of the BER if each patient got one class at random. */
static double guessing_deviation(const SavedStudy *study, const Members *members)
{
    g_autofree uint64_t *keys = g_new0(uint64_t, members->count);
    double classes = members->class_count, squares = 0;

    for (int i = 0; i < members->count; i++)
        keys[i] = (uint64_t)members->patients[i] * study->classes + members->classes[i];
    sort_keys(keys, members->count, 0);
    for (ptrdiff_t i = 0, end; i < members->count; i = end) {
        end = end_of_ties(keys, i, members->count, 0);
        double share = (double)(end - i) / members->class_sizes[keys[i] % study->classes];

        squares += share * share;
    }
    return sqrt(squares * (classes - 1)) / (classes * classes);
}

/* The interval alone would not do: a few patients all predicted rightly give it no width. */
static void put_chance(const SavedStudy *study, const Members *members, Estimate selected)
{
    double chance = 1 - 1.0 / members->class_count;
    bool vetoed = permutations_disagree(study, members->problem);
    bool beats = selected.high < chance
                 && selected.value < chance - NORMAL_95 * guessing_deviation(study, members);

    statistic_put(study, "chance_ber", members->problem, chance);
    if (!isnan(selected.value))
        statistic_put(study, "beats_chance", members->problem, beats && !vetoed);
}

bool answer_fill(const SavedStudy *study, const Members *members, View rates, Error *err)
{
    g_autofree Estimate *estimates = g_new0(Estimate, rates.cols);
    int problem = members->problem;

    if (!bootstrap_bers(study, members, rates, estimates, err))
        return false;
    for (int c = 0; c < study->configurations; c++)
        put_estimate(study, "mean_ber", configuration_offset(study, problem, c), estimates[c]);
    for (int m = 0; m < study->methods; m++)
        put_estimate(study, "method_ber", problem * study->methods + m,
                     estimates[method_column(study, m)]);
    put_estimate(study, "selected_ber", problem, estimates[selected_column(study)]);
    put_best(study, problem, estimates);
    put_chance(study, members, estimates[selected_column(study)]);
    count_cells(study, problem);
    return true;
}
