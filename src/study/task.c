/* Running one task: decompose the training spectra, classify, measure. */
#include <math.h>
#include <string.h>

#include "study/trial.h"

static double count_unharmonised(const Trial *trial, const Harmoniser *harmoniser)
{
    int count = 0;
    for (int i = 0; harmoniser->seen && i < trial->size; i++)
        count += trial->test[i] >= 0 && !harmoniser->seen[trial->design->sites.codes[i]];
    return harmoniser->seen ? (double)count : NAN;
}

static void record_predictions(const Trial *trial, Matrix *scores, const int *predicted,
                               Outcome *outcome)
{
    int classes = trial->class_count, held_out = folds_count_labelled(trial->test, trial->size);
    int *winners = outcome_reserve(outcome, PART_PREDICTED, sizeof(int) * held_out);
    double *log_odds = outcome_reserve(outcome, PART_LOG_ODDS, sizeof(double) * classes * held_out);
    for (int i = 0; i < trial->size; i++) {
        scores_to_log_odds(matrix_column(scores, i), classes);
        if (trial->test[i] < 0)
            continue;
        *winners++ = predicted[i];
        memcpy(log_odds, matrix_column(scores, i), sizeof(double) * classes);
        log_odds += classes;
    }
    Predictions predictions = {
        trial->size,    classes, trial->train, predicted, trial->design->problem->patients.codes,
        view_of(scores)};
    metrics_by_class(&predictions,
                     outcome_reserve(outcome, PART_TRAIN_METRICS, sizeof(ClassMetrics) * classes));
    predictions.labels = trial->test;
    metrics_by_class(&predictions,
                     outcome_reserve(outcome, PART_TEST_METRICS, sizeof(ClassMetrics) * classes));
}

static void record_numbers(const Trial *trial, const Pipeline *pipeline, int k, const Lda *lda,
                           const int *predicted, Outcome *outcome)
{
    double *numbers = outcome_reserve(outcome, PART_NUMBERS, sizeof(double) * CELL_NUMBER_COUNT);
    numbers[TEST_BER] = metrics_ber(trial->test, predicted, trial->size, trial->class_count);
    numbers[TRAIN_BER] = metrics_ber(trial->train, predicted, trial->size, trial->class_count);
    numbers[BER_SHARE] =
        trial->design->fold_count
        * trial_error_share(trial, trial->design->problem->labels, trial->test, predicted);
    numbers[NEGATIVES_CHANGED] =
        pipeline->method->traits & SIGNED ? NAN : pipeline->sign.changed_share;
    numbers[UNHARMONISED] = count_unharmonised(trial, &pipeline->harmoniser);
    numbers[FEATURE_COUNT] = (double)lda->weights.rows;
    numbers[LDA_RANK] = lda->rank;
    numbers[LDA_FLOORED] = lda->floored;
    size_t size = sizeof(double) * DIAGNOSTIC_COUNT;
    memcpy(outcome_reserve(outcome, PART_DIAGNOSTICS, size),
           matrix_column(&pipeline->fit.diagnostics, k - 1), size);
}

static bool record_count(const Trial *trial, const Decomposition *decomposition, int c, Error *err)
{
    const Pipeline *pipeline = &decomposition->pipeline;
    View features = view_of(&decomposition->features[c]);
    Outcome *outcome = &trial->outcomes[c];
    int k = task_counts(trial->study, trial->task)[c];
    g_auto(Lda) lda = {0};
    g_auto(Matrix) scores = {0}, sources = {0}, plane = {0};
    g_autofree int *predicted = g_new(int, trial->size);
    if (!trial_classify(trial, features, trial->train, &lda, &scores, predicted, err)
        || (task_keeps_sources(trial->study, trial->task)
            && !pipeline_sources(pipeline, k, &sources, err)))
        return false;
    outcome_put_floats(outcome, PART_SOURCES, view_of(&sources));
    if (trial->task->fold != WHOLE_PROBLEM) {
        record_numbers(trial, pipeline, k, &lda, predicted, outcome);
        record_predictions(trial, &scores, predicted, outcome);
        return true;
    }
    if (!lda_plane(&lda, features, &plane, err))
        return false;
    outcome_put_floats(outcome, PART_PLANE, view_of(&plane));
    if (!(pipeline->method->traits & COUNTS_PEAKS))
        outcome_put_floats(outcome, PART_COEFFICIENTS, features);
    return true;
}

static bool run_trial(const Trial *trial, Error *err)
{
    g_auto(Decomposition) decomposition = {0};
    bool leaks = trial->study->settings->fit_on == FIT_ON_ALL;
    if (!trial_decompose(trial, leaks ? trial->design->problem->labels : trial->train,
                         &decomposition, err))
        return false;
    for (int c = 0; c < trial->task->count_total; c++)
        if (!record_count(trial, &decomposition, c, err))
            return false;
    return trial->task->fold == WHOLE_PROBLEM
           || (trial_inner_validation(trial, &decomposition, err)
               && trial_permutations(trial, &decomposition, err));
}

bool study_task_run(const Study *study, ptrdiff_t index, int iterations, const Monitor *monitor,
                    GByteArray *outcome, Error *err)
{
    const StudyTask *task = study_task(study, index);
    const Design *design = &study->designs[task->problem];
    int n = design->problem->size;
    g_autofree int *train = g_new(int, n), *test = g_new(int, n);
    g_autofree Outcome *outcomes = g_new0(Outcome, task->count_total);
    Trial trial = {.study = study,
                   .task = task,
                   .design = design,
                   .variant = *study_variant(study, task->variant),
                   .monitor = monitor,
                   .size = n,
                   .class_count = (int)design->problem->classes->len,
                   .train = train,
                   .test = test,
                   .outcomes = outcomes};
    if (iterations > 0 && trial.variant.iterations)
        trial.variant.iterations = iterations;
    task_split(study, task, train, test);

    bool fitted = run_trial(&trial, err);
    bool settled = fitted || (err->code != ERROR_STOPPED && err->code != ERROR_SYSTEM);
    for (int c = 0; c < task->count_total; c++) {
        if (!fitted)
            outcome_fail(&outcomes[c], err->message);
        if (settled)
            outcome_append(&outcomes[c], outcome);
        outcome_free(&outcomes[c]);
    }
    return settled;
}
