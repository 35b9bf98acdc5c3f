/* The cases are measured as a study of one problem and one repeat in which nothing was trained, so
 * every number means what it means in the study that it is set beside. */
#include "analysis/evaluation/measure.h"

#include <string.h>

#include "analysis/study/classes.h"
#include "analysis/study/intervals.h"
#include "analysis/study/reliability.h"

/* One patient's part in a sum of scores stays below this. It is less than a third, which is the
 * part of a class of one among three. */
static const double MOST_OF_ONE_PATIENT = 0.3;

typedef struct {
    SavedStudy study;
    Members members;
} Measured;

static void measured_free(Measured *measured)
{
    members_free(&measured->members);
    saved_study_free(&measured->study);
    dataset_free(measured->study.group);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measured, measured_free)

/* Numbers the cases' patients from 0. */
static Groups patients_of(const ScoredCases *scored)
{
    Groups patients = {.of = g_new(int, scored->count)};
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < scored->count; i++) {
        gpointer key = GINT_TO_POINTER(scored->patients[scored->cases[i]]);
        int number = GPOINTER_TO_INT(g_hash_table_lookup(numbers, key));
        if (!number) {
            number = ++patients.count;
            g_hash_table_insert(numbers, key, GINT_TO_POINTER(number));
        }
        patients.of[i] = number - 1;
    }
    return patients;
}

static Measured measure(const ScoredCases *scored, int classes)
{
    SavedStudy study = {.group = dataset_new(NULL),
                        .problems = 1,
                        .repeats = 1,
                        .classes = classes,
                        .samples = scored->count,
                        .patients = patients_of(scored)};
    dataset_add_dimension(study.group, "problem", 1);
    dataset_add_dimension(study.group, "repeat", 1);
    dataset_add_dimension(study.group, "class", classes);
    dataset_add_dimension(study.group, "sample", scored->count);
    study.test_count = statistic_add(&study, "test_count", TYPE_INT, "problem", "no folds");
    classes_define(&study);

    int16_t *predicted = selected_classes(&study, 0);
    double *posteriors = statistic(&study, "selected_posterior")->doubles;
    g_autofree int *truth = g_new(int, scored->count);
    for (ptrdiff_t i = 0; i < scored->count; i++) {
        ptrdiff_t from = scored->cases[i];
        truth[i] = scored->truth[from];
        predicted[i] = (int16_t)scored->predicted[from];
        memcpy(posteriors + i * classes, scored->posteriors + from * classes,
               sizeof(double) * classes);
    }
    Members members = members_with(&study, 0, truth);
    classes_measure(&study, &members);
    return (Measured){study, members};
}

/* `row` is the site, or 0 in the variables that have none. */
static void put_row(const Measured *measured, const ScoredCases *scored, const Interval *scores,
                    Variable *const *sums, ptrdiff_t row)
{
    const SavedStudy *study = &measured->study;
    const int *truth = measured->members.truth;
    const int16_t *predicted = selected_classes(study, 0);
    ptrdiff_t classes = study->classes;
    interval_put(scores[SCORE_BER], row,
                 ber_estimate_of(study, 0, truth, SAMPLE_PATIENTS, predicted));
    for (int c = 0; c < classes; c++) {
        for (int s = SCORE_RECALL; s < SCORE_COUNT; s++)
            interval_put(scores[s], row * classes + c,
                         STATISTIC_ESTIMATE(study, evaluation_scores[s].statistic, 0, c));
        sums[SUM_CLASS_PATIENTS]->doubles[row * classes + c] =
            count_patients(&study->patients, truth, c, study->samples);
    }
    sums[SUM_PATIENTS]->doubles[row] = study->patients.count;
    for (int i = 0; i < study->samples; i++) {
        sums[SUM_CONFUSION]->doubles[(row * classes + truth[i]) * classes + predicted[i]]++;
        sums[SUM_UNLIKE]->doubles[row] += scored->novelty[scored->cases[i]] > 1;
    }
}

void evaluation_measure_site(const Evaluation *evaluation, int site, const ScoredCases *scored)
{
    g_auto(Measured) measured = measure(scored, evaluation->classes);
    put_row(&measured, scored, evaluation->site_scores, evaluation->site_sums, site);
}

/* `weights` is patients by bins. Equal priors can give the one patient of a rare class most of a
 * bin's weight, however many others it holds. */
static bool hides_its_patients(const double *weights, int patients, int first, int last)
{
    double total = 0, heaviest = 0;
    int count = 0;
    for (ptrdiff_t p = 0; p < patients; p++) {
        double own = 0;
        for (int bin = first; bin <= last; bin++)
            own += weights[p * RELIABILITY_BINS + bin];
        count += own > 0;
        total += own;
        heaviest = MAX(heaviest, own);
    }
    return count >= EVALUATION_LEAST_PATIENTS && heaviest < MOST_OF_ONE_PATIENT * total;
}

/* A bin that would give a patient's score away joins the next one, and what is left at the top
 * joins those below. Sets where each bin goes, or returns false if even one bin of all would. */
static bool join_sparse_bins(const Measured *measured, bool equal_priors, int *target)
{
    const SavedStudy *study = &measured->study;
    const Members *members = &measured->members;
    const double *posteriors = statistic(study, "selected_posterior")->doubles;
    int patients = study->patients.count, first = 0, top = RELIABILITY_BINS - 1;
    g_autofree double *weights = g_new0(double, (gsize)patients *RELIABILITY_BINS);
    double highest = 0;
    for (int i = 0; i < members->count; i++) {
        ptrdiff_t sample = members->samples[i];
        int bin = reliability_bin(posteriors + sample * study->classes, study->classes, &highest);
        weights[(ptrdiff_t)study->patients.of[sample] * RELIABILITY_BINS + bin] +=
            equal_priors ? 1.0 / members->class_sizes[members->classes[i]] : 1;
    }
    for (int bin = 0; bin <= top; bin++)
        if (hides_its_patients(weights, patients, first, bin))
            while (first <= bin)
                target[first++] = bin;
    if (first == 0)
        return false;
    int last_kept = first - 1;
    while (first > 0) {
        for (int joined = target[first - 1]; first > 0 && target[first - 1] == joined;)
            first--;
        if (hides_its_patients(weights, patients, first, top)) {
            while (first <= top)
                target[first++] = last_kept;
            return true;
        }
    }
    return false;
}

static void put_calibration(const Evaluation *evaluation, const Measured *measured,
                            bool equal_priors)
{
    const SavedStudy *study = &measured->study;
    Variable *const *sums = evaluation->sums;
    ReliabilityBin bins[RELIABILITY_BINS] = {0};
    int target[RELIABILITY_BINS] = {0};
    /* The weights are made to add up to the spectra, so that centres pool by their size. */
    double scale = equal_priors ? (double)study->samples / measured->members.class_count : 1;
    *evaluation->brier->doubles = NAN;
    if (!join_sparse_bins(measured, equal_priors, target))
        return;
    reliability_add(study, &measured->members, equal_priors, bins);
    for (int b = 0; b < RELIABILITY_BINS; b++) {
        sums[SUM_BIN_SPECTRA]->doubles[target[b]] += bins[b].spectra;
        sums[SUM_BIN_WEIGHT]->doubles[target[b]] += scale * bins[b].weight;
        sums[SUM_BIN_POSTERIOR]->doubles[target[b]] += scale * bins[b].posterior;
        sums[SUM_BIN_RIGHT]->doubles[target[b]] += scale * bins[b].right;
    }
    *evaluation->brier->doubles = STATISTIC(study, "selected_brier", 0);
    *sums[SUM_BRIER]->doubles = *evaluation->brier->doubles * study->samples;
}

void evaluation_measure_all(const Evaluation *evaluation, const ScoredCases *scored,
                            bool equal_priors)
{
    g_auto(Measured) measured = measure(scored, evaluation->classes);
    put_row(&measured, scored, evaluation->scores, evaluation->sums, 0);
    put_calibration(evaluation, &measured, equal_priors);
}
