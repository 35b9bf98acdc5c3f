#include "analysis/study/centres.h"

#include "analysis/study/selection.h"
#include "core/cohort.h"
#include "measures/permute.h"

enum { PERMUTATIONS = 999 };

bool centres_define(const Scores *scores, Centres *centres, Error *err)
{
    if (!dataset_find(scores->results, "centre"))
        return true;
    const Variable *centre = dataset_need(scores->results, "centre", TYPE_TEXT, "sample", err);

    if (!centre)
        return false;
    g_auto(Factor) sites = factor_of(centre->texts, scores->samples);

    centres->codes = g_steal_pointer(&sites.codes);
    centres->count = sites.count;
    dataset_add_text_coordinate(scores->group, "site", (const char *const *)sites.names->pdata,
                                sites.count, "centre");
    scores_add(scores, "centre_size", TYPE_INT, "problem site class", "spectra");
    scores_add(scores, "centre_ber", TYPE_DOUBLE, CONFIGURATION " site",
               "BER over the classes that the centre has");
    scores_add(scores, "selected_centre_ber", TYPE_DOUBLE, "problem site",
               "BER over the classes that the centre has, under nested selection");
    scores_add(scores, "selected_centre_accuracy", TYPE_DOUBLE, "problem site class",
               "recall under nested selection");
    scores_add(scores, "centre_only_ber", TYPE_DOUBLE, "problem",
               "lowest BER of a rule that knows only the centre");
    scores_add_p(scores, "centre_only_p", "problem", "permutation test of that BER", "one patient");
    scores_add_reason(scores, "centre_only_reason", "problem");
    scores_add(scores, "centre_predicts_class", TYPE_SHORT, "problem",
               "1 if centre alone predicts class");
    return true;
}

void centres_free(Centres *centres)
{
    g_clear_pointer(&centres->codes, g_free);
}

/** Sums the members' `values`, or counts them if that is NULL, by centre and class. */
static double *tabulate(const Scores *scores, const Centres *centres, const Members *members,
                        const int *classes, const double *values)
{
    double *table = g_new0(double, (size_t)centres->count * scores->classes);

    for (int i = 0; i < members->count; i++)
        table[centres->codes[members->samples[i]] * scores->classes + classes[i]] +=
            values ? values[i] : 1;
    return table;
}

/** Writes one BER per centre and, if asked, the recalls behind them. */
static void centre_errors(const Scores *scores, const Centres *centres, const Members *members,
                          const double *rates, double *bers, double *recalls)
{
    g_autofree double *sizes = tabulate(scores, centres, members, members->classes, NULL);
    g_autofree double *wrong = tabulate(scores, centres, members, members->classes, rates);

    for (int site = 0; site < centres->count; site++) {
        double sum = 0, present = 0;

        for (int cell = site * scores->classes; cell < (site + 1) * scores->classes; cell++) {
            if (sizes[cell] == 0)
                continue;
            sum += wrong[cell] / sizes[cell];
            present++;
            if (recalls)
                recalls[cell] = 1 - wrong[cell] / sizes[cell];
        }
        bers[site] = present > 0 ? sum / present : NAN;
    }
}

/** The best rule gives each centre the class of which it holds the largest share. */
static double centre_only_ber(const Scores *scores, const Centres *centres, const Members *members,
                              const int *classes)
{
    int class_count = scores->classes, count = members->count, cells = centres->count * class_count;
    g_autofree int *sizes = g_new0(int, cells), *totals = g_new0(int, class_count);
    double recalls = 0;

    for (int i = 0; i < count; i++)
        sizes[centres->codes[members->samples[i]] * class_count + classes[i]]++;
    for (int cell = 0; cell < cells; cell++)
        totals[cell % class_count] += sizes[cell];
    for (int site = 0; site < centres->count; site++) {
        double largest = 0;

        for (int c = 0; c < scores->classes; c++)
            largest = MAX(largest, (double)sizes[site * class_count + c] / MAX(totals[c], 1));
        recalls += largest;
    }
    return 1 - recalls / members->class_count;
}

static bool has_several_centres(const Centres *centres, const Members *members)
{
    for (int i = 1; i < members->count; i++)
        if (centres->codes[members->samples[i]] != centres->codes[members->samples[0]])
            return true;
    return false;
}

static void test_centre_alone(const Scores *scores, const Centres *centres, const Members *members)
{
    g_autoptr(Permuter) permuter =
        permuter_new(members->classes, members->patients, NULL, members->count, SWAP_SEQUENCES);
    g_autofree int *permuted = g_new0(int, members->count);
    Rng rng = rng_named(0, "centres/%s", scores->problem->texts[members->problem]);
    double observed = centre_only_ber(scores, centres, members, members->classes), reached = 1;

    scores_put(scores, "centre_only_ber", members->problem, observed);
    if (!has_several_centres(centres, members)) {
        scores_put(scores, "centre_only_reason", members->problem, ONE_CENTRE);
        scores_put(scores, "centre_predicts_class", members->problem, false);
        return;
    }
    for (int b = 0; b < PERMUTATIONS; b++) {
        permuter_draw(permuter, &rng, permuted);
        reached += centre_only_ber(scores, centres, members, permuted) <= observed + BER_TIE;
    }
    double p = reached / (PERMUTATIONS + 1);

    scores_put(scores, "centre_only_p", members->problem, p);
    scores_put(scores, "centre_predicts_class", members->problem, p <= 0.05);
}

void centres_fill(const Scores *scores, const Centres *centres, const Members *members, View rates)
{
    if (centres->count == 0)
        return;
    int problem = members->problem;
    Variable *size = dataset_find(scores->group, "centre_size");
    Variable *ber = dataset_find(scores->group, "centre_ber");
    Variable *selected = dataset_find(scores->group, "selected_centre_ber");
    Variable *recall = dataset_find(scores->group, "selected_centre_accuracy");
    g_autofree double *sizes = tabulate(scores, centres, members, members->classes, NULL);

    for (int cell = 0; cell < centres->count * scores->classes; cell++)
        if (members->class_sizes[cell % scores->classes] > 0)
            variable_put(size, AT(size, problem) + cell, sizes[cell]);
    for (int c = 0; c < scores->configurations; c++)
        centre_errors(scores, centres, members, view_column(rates, c),
                      ber->doubles + scores_configuration(scores, problem, c) * centres->count,
                      NULL);
    centre_errors(scores, centres, members, view_column(rates, selected_column(scores)),
                  selected->doubles + AT(selected, problem), recall->doubles + AT(recall, problem));
    test_centre_alone(scores, centres, members);
}
