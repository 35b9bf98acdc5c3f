/* Putting a task's outcome in its place. */
#include <string.h>

#include "study/results.h"

void results_put_classes(Results *results, Side side, ptrdiff_t offset, const Design *design,
                         const ClassMetrics *metrics)
{
    const ClassVariables *variables = &results->by_class[side];
    for (guint c = 0; c < design->problem->classes->len; c++) {
        ptrdiff_t at = offset + design->class_index[c];
        variables->accuracy->doubles[at] = metrics[c].accuracy;
        variables->auc->doubles[at] = metrics[c].auc;
        variables->auc_low->doubles[at] = metrics[c].auc_low;
        variables->auc_high->doubles[at] = metrics[c].auc_high;
    }
}

/* Whether every array has the size that this task gives it. */
static bool outcome_fits(const Study *study, const StudyTask *task, Configuration configuration,
                         Outcome outcome)
{
    if (!outcome.bytes || outcome_part(outcome, PART_FAILURE).bytes)
        return outcome.bytes;
    const Design *design = &study->designs[task->problem];
    size_t classes = design->problem->classes->len, n = design->problem->size, held_out = 0;
    for (size_t i = 0; i < n; i++)
        held_out += design_folds(study, design, task->repeat)[i] == task->fold;
    bool whole = task->fold == WHOLE_PROBLEM, brief = configuration.variant->yardstick;
    size_t k = configuration.count, points = study->cohort->intensity.rows;
    const struct {
        const char *name;
        size_t size;
        bool optional;
    } parts[] = {{"train_metrics", !whole * sizeof(ClassMetrics) * classes, brief},
                 {"test_metrics", !whole * sizeof(ClassMetrics) * classes, brief},
                 {"predicted", sizeof(int) * held_out, false},
                 {"log_odds", sizeof(double) * classes * held_out, brief},
                 {"permuted", sizeof(double) * task_permutations(study, task), brief},
                 {"lda_plane", whole * sizeof(float) * 2 * n, false},
                 {"lda_score", whole * sizeof(float) * classes * n, true},
                 {"source", sizeof(float) * k * points, true},
                 {"leading_source", sizeof(float) * MIN(k, LEADING_SOURCES) * points, true},
                 {"coefficient", sizeof(float) * k * n, true}};
    for (size_t p = 0; p < G_N_ELEMENTS(parts); p++) {
        size_t size = outcome_part(outcome, parts[p].name).size;
        if (size != parts[p].size && (size || !parts[p].optional))
            return false;
    }
    const int *predicted = outcome_part(outcome, "predicted").bytes;
    for (size_t i = 0; i < held_out; i++)
        if ((size_t)predicted[i] >= classes)
            return false;
    return true;
}

static void record_whole(Results *results, Cell cell, int k, Outcome outcome)
{
    const Design *design = &results->study->designs[cell.problem];
    const Problem *problem = design->problem;
    const float *scores = outcome_part(outcome, "lda_score").bytes;
    const float *coefficients = outcome_part(outcome, "coefficient").bytes;
    const float *plane = outcome_part(outcome, "lda_plane").bytes;
    Outcome sources = outcome_part(outcome, "source");
    ptrdiff_t samples = cohort_size(results->study->cohort);
    Outcome leading = outcome_part(outcome, "leading_source");
    float *to_coefficients = coefficients ? results_part(results->coefficient, cell) : NULL;
    float *to_scores = scores ? results_part(results->scores, cell) : NULL;
    float *to_plane = results_part(results->plane, cell);
    Outcome shares = outcome_part(outcome, "source_share");
    if (shares.bytes)
        memcpy(results_part(results->shares, cell), shares.bytes,
               MIN(shares.size, sizeof(float) * WEIGHED_SOURCES));
    size_t each = sizeof(float) * results->study->cohort->intensity.rows;
    for (size_t s = 0; s < leading.size / each; s++)
        memcpy(variable_values_to_set(results->leading, AT(results->leading, cell.problem,
                                                           cell.variant, (ptrdiff_t)s)),
               (const char *)leading.bytes + s * each, each);
    if (sources.bytes)
        memcpy(results_part(results->source, cell), sources.bytes, sources.size);
    for (ptrdiff_t i = 0; i < problem->size; i++) {
        memcpy(to_plane + 2 * problem->members[i], plane + 2 * i, 2 * sizeof(float));
        for (guint c = 0; scores && c < problem->classes->len; c++)
            to_scores[(ptrdiff_t)problem->members[i] * results->study->classes->len
                      + design->class_index[c]] = *scores++;
        for (ptrdiff_t s = 0; coefficients && s < k; s++)
            to_coefficients[s * samples + problem->members[i]] = coefficients[i * k + s];
    }
}

static void record_fold(Results *results, Cell cell, Outcome outcome)
{
    const Design *design = &results->study->designs[cell.problem];
    ptrdiff_t at =
        AT(results->failed, cell.problem, cell.variant, cell.count, cell.repeat, cell.fold);
    results->failed->shorts[at] = outcome_part(outcome, PART_FAILURE).bytes != NULL;
    if (results->failed->shorts[at])
        return;
    for (int i = 0; i < CELL_NUMBER_COUNT + DIAGNOSTIC_COUNT; i++)
        results->numbers[i]->doubles[at] = outcome_number(outcome, results->numbers[i]->name);
    at *= results->study->classes->len;
    results_put_classes(results, SIDE_TRAIN, at, design,
                        outcome_part(outcome, "train_metrics").bytes);
    results_put_classes(results, SIDE_TEST, at, design,
                        outcome_part(outcome, "test_metrics").bytes);
    results_add_predictions(results, cell, outcome);
}

static void record_outcome(Results *results, const StudyTask *task, Configuration configuration,
                           Outcome outcome)
{
    const Study *study = results->study;
    Cell cell = {task->problem, configuration.variant->index, 0, task->repeat, task->fold};
    while (g_array_index(study->counts, int, cell.count) != configuration.count)
        cell.count++;
    Outcome failure = outcome_part(outcome, PART_FAILURE),
            sources = outcome_part(outcome, "source");
    if (failure.bytes)
        g_hash_table_add(results->failures, g_strndup(failure.bytes, failure.size));
    if (task->fold == WHOLE_PROBLEM) {
        if (!failure.bytes)
            record_whole(results, cell, configuration.count, outcome);
        return;
    }
    if (sources.bytes && study->settings->whole_fits) {
        FoldSources waiting = {cell, g_memdup2(sources.bytes, sources.size)};
        g_array_append_val(results->fold_sources, waiting);
    }
    int end =
        variant_repeats_alike(study, configuration.variant) ? study->repeats : cell.repeat + 1;
    for (; cell.repeat < end; cell.repeat++)
        record_fold(results, cell, outcome);
}

/* Predicts as the ridge of lowest inner BER does; the Brier score breaks ties. */
static void record_yardstick(Results *results, const StudyTask *task, Outcome rest)
{
    const Study *study = results->study;
    const Design *design = &study->designs[task->problem];
    const Configuration *chosen = NULL;
    const int *predicted = NULL;
    double least[2] = {0};
    for (const Configuration *at = task->configurations; at < task->configurations + task->total;
         at++) {
        Outcome cell = outcome_take(&rest, PART_CELL), own = outcome_part(cell, "predicted");
        double ber = outcome_number(cell, "inner_ber"), brier = outcome_number(cell, "inner_brier");
        if (!at->variant->yardstick || !own.size
            || (chosen && !(ber < least[0] || (ber == least[0] && brier < least[1]))))
            continue;
        chosen = at;
        predicted = own.bytes;
        least[0] = ber;
        least[1] = brier;
    }
    for (int repeat = task->repeat;
         chosen && repeat < (folds_are_fixed(study) ? study->repeats : task->repeat + 1);
         repeat++) {
        int16_t *classes =
            results->yardstick->shorts + AT(results->yardstick, task->problem, repeat);
        for (int i = 0, j = 0; i < design->problem->size; i++)
            if (design_folds(study, design, repeat)[i] == task->fold)
                classes[design->problem->members[i]] = (int16_t)design->class_index[predicted[j++]];
        results->yardstick_ridge
            ->doubles[AT(results->yardstick_ridge, task->problem, repeat, task->fold)] =
            settings_number(chosen->variant->settings, "shrinkage");
    }
}

bool results_record(Results *results, ptrdiff_t index, const void *outcome, size_t size, Error *err)
{
    const StudyTask *task = study_task(results->study, index);
    g_autoptr(GByteArray) copy = outcome_copy(outcome, size);
    Outcome checked = {copy->data, copy->len}, rest = checked;
    for (int c = 0; c < task->total; c++)
        if (!outcome_fits(results->study, task, task->configurations[c],
                          outcome_take(&checked, PART_CELL)))
            return error_set(err, ERROR_SYSTEM, "the outcome of task %td has the wrong layout",
                             index);
    record_yardstick(results, task, rest);
    for (int c = 0; c < task->total && !task->configurations[c].variant->yardstick; c++)
        record_outcome(results, task, task->configurations[c], outcome_take(&rest, PART_CELL));
    return true;
}
