#include "analysis/study/centres.h"

#include <gsl/gsl_cdf.h>

#include "analysis/stats/parametric.h"
#include "analysis/study/intervals.h"
#include "analysis/study/selection.h"

void centres_define(const SavedStudy *study)
{
    if (!study->centres.count)
        return;
    dataset_add_text_coordinate(study->group, "site", study->centres.names, study->centres.count,
                                "centre");
    statistic_add(study, "centre_size", TYPE_INT, "problem site class", "spectra");
    statistic_add(study, "centre_ber", TYPE_DOUBLE, CONFIGURATION " site",
                  "BER over the classes that the centre has");
    statistic_add_estimate(study, "selected_centre_ber", "problem site",
                           "BER over the classes that the centre has, under nested selection");
    statistic_add(study, "selected_centre_accuracy", TYPE_DOUBLE, "problem site class",
                  "recall under nested selection");
    statistic_add(study, "centre_at_chance", TYPE_SHORT, "problem site",
                  "1 if the centre performs at chance");
    if (study->by_centre)
        statistic_add_estimate(study, "next_centre_ber", "problem",
                               "BER at a new centre, with its prediction interval");
}

/* The recalls of each centre and class, over the repeats in which the centre's spectra have
 * predictions. The caller frees them. */
static double *recalls_of(const SavedStudy *study, const Members *members, const int16_t *predicted)
{
    ptrdiff_t cells = (ptrdiff_t)study->centres.count * study->classes;
    g_autofree int *sizes = g_new0(int, cells);
    double *recalls = g_new0(double, cells);

    for (ptrdiff_t r = 0; r < study->repeats; r++) {
        const int16_t *own = predicted + r * study->samples;
        bool complete = members_all_predicted(members, own);

        for (int i = 0; complete && i < members->count; i++) {
            int cell =
                study->centres.of[members->samples[i]] * study->classes + members->classes[i];

            sizes[cell]++;
            recalls[cell] += own[members->samples[i]] == members->classes[i];
        }
    }
    for (ptrdiff_t cell = 0; cell < cells; cell++)
        recalls[cell] = sizes[cell] ? recalls[cell] / sizes[cell] : NAN;
    return recalls;
}

static void put_configuration(const SavedStudy *study, const Members *members, int configuration)
{
    g_autofree int16_t *predicted = predictions_of(
        study, members,
        (Candidates){configuration / study->counts, ANY, ANY, configuration % study->counts});
    g_autofree double *recalls = recalls_of(study, members, predicted);
    double *bers =
        statistic(study, "centre_ber")->doubles
        + configuration_offset(study, members->problem, configuration) * study->centres.count;

    for (int site = 0; site < study->centres.count; site++) {
        double errors = 0, present = 0;

        for (int cell = site * study->classes; cell < (site + 1) * study->classes; cell++) {
            errors += isnan(recalls[cell]) ? 0 : 1 - recalls[cell];
            present += !isnan(recalls[cell]);
        }
        bers[site] = present > 0 ? errors / present : NAN;
    }
}

/* A small centre seldom beats chance beyond doubt, so it must also do worse than the others, or no
 * better than guessing. Returns how many patients the centre has. */
static int put_centre(const SavedStudy *study, const Members *members, int site)
{
    int problem = members->problem;
    ptrdiff_t at = (ptrdiff_t)problem * study->centres.count + site;
    g_autofree int *inside = g_new(int, study->samples), *outside = g_new(int, study->samples);

    for (int i = 0; i < study->samples; i++) {
        inside[i] = study->centres.of[i] == site ? members->truth[i] : -1;
        outside[i] = study->centres.of[i] == site ? -1 : members->truth[i];
    }
    g_auto(Members) own = members_with(study, problem, inside);
    const int16_t *predicted = selected_classes(study, problem);
    Estimate ber = ber_estimate_of(study, problem, inside, SAMPLE_PATIENTS, predicted);
    double others = ber_estimate_of(study, problem, outside, SAMPLE_PATIENTS, predicted).value;
    double chance = 1 - 1.0 / (own.class_count > 1 ? own.class_count : members->class_count);

    for (int c = 0; c < study->classes; c++)
        if (members->class_sizes[c] > 0)
            statistic_put(study, "centre_size", at * study->classes + c, own.class_sizes[c]);
    statistic_put_estimate(study, "selected_centre_ber", at, ber);
    if (!isnan(ber.value))
        statistic_put(study, "centre_at_chance", at,
                      ber.high >= chance && (ber.low > others || ber.value >= chance - BER_TIE));
    return count_patients(&study->patients, inside, -1, study->samples);
}

/* Student's prediction interval for one more centre, on the scale asin(sqrt(BER)), where the error
 * of n patients has a variance near 1 / (4 n) whatever its size. The centres are taken to vary by
 * at least that. */
static void put_next_centre(const SavedStudy *study, int problem, const int *patients)
{
    g_autofree double *angles = g_new0(double, study->centres.count);
    double binomial = 0;
    int count = 0;

    for (int site = 0; site < study->centres.count; site++) {
        double ber = STATISTIC(study, "selected_centre_ber", problem, site);

        if (!isnan(ber)) {
            angles[count++] = asin(sqrt(ber));
            binomial += 0.25 / patients[site];
        }
    }
    if (count < 2)
        return;
    Moments moments = moments_of(angles, count);
    Estimate pooled = STATISTIC_ESTIMATE(study, "selected_ber", problem);
    double half = gsl_cdf_tdist_Qinv(0.025, count - 1) * fmax(moments.sd, sqrt(binomial / count))
                  * sqrt(1 + 1.0 / count);

    statistic_put_estimate(
        study, "next_centre_ber", problem,
        (Estimate){pooled.value, fmin(pow(sin(fmax(moments.mean - half, 0)), 2), pooled.low),
                   fmax(pow(sin(fmin(moments.mean + half, G_PI_2)), 2), pooled.high)});
}

void centres_fill(const SavedStudy *study, const Members *members)
{
    if (study->centres.count == 0)
        return;
    int problem = members->problem, cells = study->centres.count * study->classes;
    g_autofree double *recalls = recalls_of(study, members, selected_classes(study, problem));
    g_autofree int *patients = g_new(int, study->centres.count);

    for (int cell = 0; cell < cells; cell++)
        statistic_put(study, "selected_centre_accuracy", (ptrdiff_t)problem * cells + cell,
                      recalls[cell]);
    for (int c = 0; c < study->configurations; c++)
        if (!isnan(STATISTIC(study, "mean_ber", problem, c / study->counts, c % study->counts)))
            put_configuration(study, members, c);
    for (int site = 0; site < study->centres.count; site++)
        patients[site] = put_centre(study, members, site);
    if (study->by_centre)
        put_next_centre(study, problem, patients);
}
