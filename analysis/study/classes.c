#include "analysis/study/classes.h"

#include <string.h>

#include "analysis/study/intervals.h"
#include "analysis/study/selection.h"

void classes_define(const SavedStudy *study)
{
    statistic_add(study, "selected_predicted", TYPE_SHORT, "problem repeat sample",
                  "held-out prediction under nested selection: index into class");
    statistic_add(study, "selected_posterior", TYPE_DOUBLE, "problem repeat sample class",
                  "held-out posterior under nested selection");
    statistic_add(study, "selected_brier", TYPE_DOUBLE, "problem",
                  "Brier score under nested selection, averaged over the true classes");
    statistic_add(study, "selected_repeat_auc", TYPE_DOUBLE, "problem repeat class",
                  "one repeat's AUC under nested selection");
    statistic_add_estimate(study, "selected_accuracy", "problem class",
                           "recall under nested selection");
    statistic_add_estimate(study, "selected_auc", "problem class",
                           "AUC by patient under nested selection");
    statistic_add_estimate(study, "selected_sensitivity", "problem class",
                           "sensitivity by patient under nested selection");
    statistic_add_estimate(study, "selected_specificity", "problem class",
                           "specificity by patient under nested selection");
}

static void put_brier(const SavedStudy *study, const Members *members)
{
    double sum = 0, repeats = 0;

    for (int r = 0; r < study->repeats; r++) {
        const double *posteriors = selected_posteriors(study, members, r);

        for (int i = 0; posteriors && i < members->count; i++) {
            const double *own = posteriors + (ptrdiff_t)members->samples[i] * study->classes;
            int truth = members->classes[i];

            for (int c = 0; c < study->classes; c++)
                sum += isnan(own[c]) ? 0
                                     : (own[c] - (c == truth)) * (own[c] - (c == truth))
                                           / members->class_sizes[truth];
        }
        repeats += posteriors != NULL;
    }
    statistic_put(study, "selected_brier", members->problem, sum / repeats / members->class_count);
}

static void put_repeat_aucs(const SavedStudy *study, const Members *members, int repeat)
{
    const double *posteriors = selected_posteriors(study, members, repeat);

    if (!posteriors)
        return;
    Variable *auc = statistic(study, "selected_repeat_auc");
    g_autofree double *odds = g_new(double, (size_t)study->samples * study->classes);
    g_autofree int *patients = g_new(int, study->samples);
    g_autofree ClassMetrics *metrics = g_new(ClassMetrics, study->classes);

    for (ptrdiff_t i = 0; i < study->samples; i++) {
        patients[i] = patient_of(&study->patients, (int)i);
        for (int c = 0; c < study->classes; c++)
            odds[i * study->classes + c] =
                posterior_log_odds(posteriors + i * study->classes, study->classes, c);
    }
    g_autoptr(Units) units = units_new(members->truth, patients, study->samples, study->classes);

    metrics_by_class(units, members->truth,
                     (View){odds, study->classes, study->samples, study->classes}, metrics);
    for (int c = 0; c < study->classes; c++)
        auc->doubles[AT(auc, members->problem, repeat, c)] = metrics[c].auc;
}

/* A patient's spectra of one class count as one case, for which the first of them stands. Returns
 * that spectrum for each member. */
static int *first_spectra(const SavedStudy *study, const Members *members)
{
    int *first = g_new0(int, members->count);

    for (int c = 0; c < study->classes; c++) {
        g_autofree int *seen = g_new0(int, study->samples);

        for (int i = 0; i < members->count; i++)
            if (members->classes[i] == c) {
                int *own = &seen[members->patients[i]];

                *own = *own ? *own : members->samples[i] + 1;
                first[i] = *own - 1;
            }
    }
    return first;
}

/* Each case's class of highest mean posterior: repeats by samples, at its first spectrum. */
static int16_t *patient_predictions(const SavedStudy *study, const Members *members,
                                    const int *first)
{
    ptrdiff_t classes = study->classes;
    size_t size = sizeof(int16_t) * study->repeats * study->samples;
    int16_t *predicted = memset(g_malloc(size), -1, size);

    for (int r = 0; r < study->repeats; r++) {
        const double *posteriors = selected_posteriors(study, members, r);
        g_autofree double *sums = g_new0(double, study->samples *classes);

        for (int i = 0; posteriors && i < members->count; i++) {
            double *own = sums + first[i] * classes;
            int winner = 0;

            for (int c = 0; c < classes; c++) {
                double posterior = posteriors[members->samples[i] * classes + c];

                own[c] += posterior > 0 ? posterior : 0;
                winner = own[c] > own[winner] ? c : winner;
            }
            predicted[(ptrdiff_t)r * study->samples + first[i]] = (int16_t)winner;
        }
    }
    return predicted;
}

/* Among the samples that `truth` puts in the class (if `positive`) or outside it, the share that
 * `predicted` puts on the same side. */
static Estimate share_right(const SavedStudy *study, int problem, const int *truth, int class,
                            bool positive, const int16_t *predicted)
{
    ptrdiff_t size = (ptrdiff_t)study->repeats * study->samples;
    g_autofree int *side = g_new(int, study->samples);
    g_autofree int16_t *wrong = g_new(int16_t, size);

    for (int i = 0; i < study->samples; i++)
        side[i] = truth[i] >= 0 && (truth[i] == class) == positive ? 0 : -1;
    for (ptrdiff_t i = 0; i < size; i++)
        wrong[i] = (int16_t)(predicted[i] < 0 ? -1 : (predicted[i] == class) != positive);
    Estimate error = ber_estimate_of(study, problem, side, sampling_unit(study), wrong);

    return (Estimate){1 - error.value, 1 - error.high, 1 - error.low};
}

static void put_classes(const SavedStudy *study, const Members *members)
{
    int problem = members->problem;
    g_auto(Sampling) sampling = sampling_of(study, members, sampling_unit(study));
    double z = sampling_reach(&sampling, selected_classes(study, problem));
    g_autofree int *first = first_spectra(study, members), *truth = g_new(int, study->samples);
    g_autofree int16_t *by_patient = patient_predictions(study, members, first);

    memset(truth, -1, sizeof(int) * study->samples);
    for (int i = 0; i < members->count; i++)
        truth[first[i]] = members->classes[i];
    g_auto(Members) cases = members_with(study, problem, truth);

    for (int c = 0; c < study->classes; c++) {
        ptrdiff_t at = (ptrdiff_t)problem * study->classes + c;
        int positives = cases.class_sizes[c];

        if (positives == 0)
            continue;
        double auc = mean_over(statistic(study, "selected_repeat_auc"), PLACE(problem, 0, c), 1, 1);

        statistic_put_estimate(study, "selected_auc", at,
                               auc_estimate(auc, z, positives, cases.count - positives));
        statistic_put_estimate(
            study, "selected_accuracy", at,
            share_right(study, problem, members->truth, c, true, selected_classes(study, problem)));
        statistic_put_estimate(study, "selected_sensitivity", at,
                               share_right(study, problem, truth, c, true, by_patient));
        statistic_put_estimate(study, "selected_specificity", at,
                               share_right(study, problem, truth, c, false, by_patient));
    }
}

void classes_fill(const SavedStudy *study, const Members *members)
{
    Variable *posterior = statistic(study, "selected_posterior");

    selected_predictions(study, members, ALL_CANDIDATES, selected_classes(study, members->problem),
                         posterior->doubles + AT(posterior, members->problem));
    classes_measure(study, members);
}

void classes_measure(const SavedStudy *study, const Members *members)
{
    for (int r = 0; r < study->repeats; r++)
        put_repeat_aucs(study, members, r);
    put_brier(study, members);
    put_classes(study, members);
}
