/* Predictions, and what needs every fold of a repeat: the pooled metrics. */
#include <math.h>
#include <string.h>

#include "classify/posteriors.h"
#include "study/results.h"

/** One configuration's repeat, while its folds come in. Arrays run over the problem. */
typedef struct {
    int folds;
    int *labels, *predicted; /* a label is -1 until its spectrum has been held out */
    double *log_odds;
    double *permuted; /* folds by permutations */
} Repeat;

void results_repeat_free(gpointer item)
{
    Repeat *repeat = item;
    g_free(repeat->labels);
    g_free(repeat->predicted);
    g_free(repeat->log_odds);
    g_free(repeat->permuted);
    g_free(repeat);
}

static Repeat *repeat_new(const Study *study, const Problem *problem, bool permuted)
{
    size_t n = problem->size;
    Repeat repeat = {
        0, g_new(int, n), g_new(int, n), g_new0(double, n * problem->classes->len),
        g_new0(double, (size_t)permuted * study->folds * study->settings->permutations)};
    memset(repeat.labels, -1, sizeof(int) * n);
    return g_memdup2(&repeat, sizeof repeat);
}

static void pool_repeat(Results *results, Cell cell, ptrdiff_t at, const Repeat *repeat)
{
    const Study *study = results->study;
    const Design *design = &study->designs[cell.problem];
    int n = design->problem->size, classes = (int)design->problem->classes->len;
    int permutations = study->settings->permutations;
    g_autofree ClassMetrics *metrics = g_new(ClassMetrics, classes);
    g_autoptr(Units) units = units_new(repeat->labels, design->problem->patients.codes, n, classes);
    metrics_by_class(units, repeat->predicted, (View){repeat->log_odds, classes, n, classes},
                     metrics);
    results_put_classes(results, SIDE_POOLED, at * study->classes->len, design, metrics);
    results->pooled_ber->doubles[at] = metrics_ber(repeat->labels, repeat->predicted, n, classes);
    /* Folds are summed in the order of their numbers, whatever order they arrived in. */
    for (ptrdiff_t b = 0; repeat->permuted && b < permutations; b++) {
        double sum = 0;
        for (ptrdiff_t fold = 0; fold < study->folds; fold++)
            sum += repeat->permuted[fold * permutations + b];
        results->permuted_ber->doubles[AT_CONFIGURATION(results->permuted_ber, cell) + b] = sum;
    }
}

void results_add_predictions(Results *results, Cell cell, Outcome outcome)
{
    const Study *study = results->study;
    const Design *design = &study->designs[cell.problem];
    const Problem *problem = design->problem;
    ptrdiff_t at = AT_CONFIGURATION(results->pooled_ber, cell) + cell.repeat;
    Repeat *repeat = g_hash_table_lookup(results->repeats, GSIZE_TO_POINTER(at));
    if (!repeat)
        g_hash_table_insert(results->repeats, GSIZE_TO_POINTER(at),
                            repeat = repeat_new(study, problem, cell.repeat == 0));
    int classes = (int)problem->classes->len;
    const int *predicted = outcome_part(outcome, "predicted").bytes;
    Outcome log_odds = outcome_part(outcome, "log_odds");
    Outcome permuted = outcome_part(outcome, "permuted");
    Calibration calibration = {outcome_number(outcome, "calibration_linear"),
                               outcome_number(outcome, "calibration_logarithmic"),
                               outcome_number(outcome, "calibration_ceiling")};
    if (!study->settings->calibrate || isnan(calibration.linear))
        calibration = CALIBRATION_NONE;
    g_autofree double *posteriors = g_memdup2(log_odds.bytes, log_odds.size);
    ptrdiff_t held_out = (ptrdiff_t)(log_odds.size / sizeof(double)) / classes;
    log_odds_to_posteriors(&(Matrix){posteriors, classes, held_out, classes}, calibration);
    const int *fold_of = design_folds(study, design, cell.repeat);
    int16_t *to_predicted = results_part(results->predicted, cell);
    double *to_posteriors = results_part(results->posterior, cell);
    for (ptrdiff_t i = 0, j = 0; i < problem->size; i++) {
        if (fold_of[i] != cell.fold)
            continue;
        ptrdiff_t sample =
            (ptrdiff_t)cell.repeat * cohort_size(study->cohort) + problem->members[i];
        repeat->labels[i] = problem->labels[i];
        repeat->predicted[i] = predicted[j];
        to_predicted[sample] = (int16_t)design->class_index[predicted[j]];
        for (int c = 0; c < classes; c++) {
            repeat->log_odds[i * classes + c] = ((const double *)log_odds.bytes)[j * classes + c];
            to_posteriors[sample * study->classes->len + design->class_index[c]] =
                posteriors[j * classes + c];
        }
        j++;
    }
    if (repeat->permuted && permuted.bytes)
        memcpy((char *)repeat->permuted + cell.fold * permuted.size, permuted.bytes, permuted.size);
    if (++repeat->folds < design->fold_count)
        return;
    pool_repeat(results, cell, at, repeat);
    g_hash_table_remove(results->repeats, GSIZE_TO_POINTER(at));
}
