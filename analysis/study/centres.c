#include "analysis/study/centres.h"

#include "analysis/study/selection.h"
#include "measures/permute.h"

enum { PERMUTATIONS = 999 };

void centres_define(const SavedStudy *study)
{
    if (!study->centres.count)
        return;
    dataset_add_text_coordinate(study->group, "site", study->centres.names, study->centres.count,
                                "centre");
    statistic_add(study, "centre_size", TYPE_INT, "problem site class", "spectra");
    statistic_add(study, "centre_ber", TYPE_DOUBLE, CONFIGURATION " site",
                  "BER over the classes that the centre has");
    statistic_add(study, "selected_centre_ber", TYPE_DOUBLE, "problem site",
                  "BER over the classes that the centre has, under nested selection");
    statistic_add(study, "selected_centre_accuracy", TYPE_DOUBLE, "problem site class",
                  "recall under nested selection");
    statistic_add(study, "centre_only_ber", TYPE_DOUBLE, "problem",
                  "lowest BER of a rule that knows only the centre");
    statistic_add_p(study, "centre_only_p", "problem", "permutation test of that BER",
                    "one patient");
    statistic_add_reason(study, "centre_only_reason", "problem");
    statistic_add(study, "centre_predicts_class", TYPE_SHORT, "problem",
                  "1 if centre alone predicts class");
}

/** Sums the members' `values`, or counts them if that is NULL, by centre and class. */
static double *tabulate(const SavedStudy *study, const Members *members, const int *classes,
                        const double *values)
{
    double *table = g_new0(double, (size_t)study->centres.count * study->classes);

    for (int i = 0; i < members->count; i++)
        table[study->centres.of[members->samples[i]] * study->classes + classes[i]] +=
            values ? values[i] : 1;
    return table;
}

/** Writes one BER per centre and, if asked, the recalls behind them. */
static void centre_errors(const SavedStudy *study, const Members *members, const double *rates,
                          double *bers, double *recalls)
{
    g_autofree double *sizes = tabulate(study, members, members->classes, NULL);
    g_autofree double *wrong = tabulate(study, members, members->classes, rates);

    for (int site = 0; site < study->centres.count; site++) {
        double sum = 0, present = 0;

        for (int cell = site * study->classes; cell < (site + 1) * study->classes; cell++) {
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
static double centre_only_ber(const SavedStudy *study, const Members *members, const int *classes)
{
    int class_count = study->classes, count = members->count,
        cells = study->centres.count * class_count;
    g_autofree int *sizes = g_new0(int, cells), *totals = g_new0(int, class_count);
    double recalls = 0;

    for (int i = 0; i < count; i++)
        sizes[study->centres.of[members->samples[i]] * class_count + classes[i]]++;
    for (int cell = 0; cell < cells; cell++)
        totals[cell % class_count] += sizes[cell];
    for (int site = 0; site < study->centres.count; site++) {
        double largest = 0;

        for (int c = 0; c < study->classes; c++)
            largest = MAX(largest, (double)sizes[site * class_count + c] / MAX(totals[c], 1));
        recalls += largest;
    }
    return 1 - recalls / members->class_count;
}

static bool has_several_centres(const SavedStudy *study, const Members *members)
{
    for (int i = 1; i < members->count; i++)
        if (study->centres.of[members->samples[i]] != study->centres.of[members->samples[0]])
            return true;
    return false;
}

static void test_centre_alone(const SavedStudy *study, const Members *members)
{
    g_autoptr(Permuter) permuter =
        permuter_new(members->classes, members->patients, NULL, members->count, SWAP_SEQUENCES);
    g_autofree int *permuted = g_new0(int, members->count);
    Rng rng = rng_named(0, "centres/%s", study->problem->texts[members->problem]);
    double observed = centre_only_ber(study, members, members->classes), reached = 1;

    statistic_put(study, "centre_only_ber", members->problem, observed);
    if (!has_several_centres(study, members)) {
        statistic_put(study, "centre_only_reason", members->problem, ONE_CENTRE);
        statistic_put(study, "centre_predicts_class", members->problem, false);
        return;
    }
    for (int b = 0; b < PERMUTATIONS; b++) {
        permuter_draw(permuter, &rng, permuted);
        reached += centre_only_ber(study, members, permuted) <= observed + BER_TIE;
    }
    double p = reached / (PERMUTATIONS + 1);

    statistic_put(study, "centre_only_p", members->problem, p);
    statistic_put(study, "centre_predicts_class", members->problem, p <= 0.05);
}

void centres_fill(const SavedStudy *study, const Members *members, View rates)
{
    if (study->centres.count == 0)
        return;
    int problem = members->problem;
    Variable *size = statistic(study, "centre_size");
    Variable *ber = statistic(study, "centre_ber");
    Variable *selected = statistic(study, "selected_centre_ber");
    Variable *recall = statistic(study, "selected_centre_accuracy");
    g_autofree double *sizes = tabulate(study, members, members->classes, NULL);

    for (int cell = 0; cell < study->centres.count * study->classes; cell++)
        if (members->class_sizes[cell % study->classes] > 0)
            variable_put(size, AT(size, problem) + cell, sizes[cell]);
    for (int c = 0; c < study->configurations; c++)
        centre_errors(study, members, view_column(rates, c),
                      ber->doubles + configuration_offset(study, problem, c) * study->centres.count,
                      NULL);
    centre_errors(study, members, view_column(rates, selected_column(study)),
                  selected->doubles + AT(selected, problem), recall->doubles + AT(recall, problem));
    test_centre_alone(study, members);
}
