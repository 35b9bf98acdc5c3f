#include "analysis/study/scores.h"

#include <string.h>

#include "analysis/stats/rank_tests.h"
#include "core/cohort.h"

static bool need_variables(Scores *scores, Error *err)
{
    const struct {
        const Variable **slot;
        const char *name;
        ValueType type;
        const char *dimensions;
    } needs[] = {
        {&scores->problem, "problem", TYPE_TEXT, "problem"},
        {&scores->method, "method", TYPE_TEXT, "method"},
        {&scores->source_count, "source_count", TYPE_INT, "source_count"},
        {&scores->class_name, "class", TYPE_TEXT, "class"},
        {&scores->counts_peaks, "method_counts_peaks", TYPE_INT, "method"},
        {&scores->true_class, "true_class", TYPE_SHORT, "problem sample"},
        {&scores->test_fold, "test_fold", TYPE_SHORT, "problem repeat sample"},
        {&scores->train_count, "train_count", TYPE_INT, "problem repeat fold"},
        {&scores->test_count, "test_count", TYPE_INT, "problem repeat fold"},
        {&scores->failed, "failed", TYPE_SHORT, CELL},
        {&scores->inner_ber, "inner_ber", TYPE_DOUBLE, CELL},
        {&scores->pooled_ber, "pooled_ber", TYPE_DOUBLE, CONFIGURATION " repeat"},
        {&scores->predicted, "predicted", TYPE_SHORT, CONFIGURATION " repeat sample"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        *needs[i].slot =
            dataset_need(scores->results, needs[i].name, needs[i].type, needs[i].dimensions, err);
        if (!*needs[i].slot)
            return false;
        if ((*needs[i].slot)->size == 0)
            return error_set(err, ERROR_INPUT, "variable %s is empty", needs[i].name);
    }
    return true;
}

static bool check_indices(const Variable *indices, int count, Error *err)
{
    for (ptrdiff_t i = 0; i < indices->size; i++)
        if (indices->shorts[i] >= count)
            return error_set(err, ERROR_INPUT, "variable %s holds %d, beyond the last index, %d",
                             indices->name, indices->shorts[i], count - 1);
    return true;
}

static bool find_patients(Scores *scores, Error *err)
{
    if (dataset_find(scores->results, "patient")) {
        const Variable *patient =
            dataset_need(scores->results, "patient", TYPE_TEXT, "sample", err);

        if (!patient)
            return false;
        g_auto(Factor) patients = factor_of(patient->texts, scores->samples);

        scores->patients = g_steal_pointer(&patients.codes);
        return true;
    }
    scores->patients = g_new(int, scores->samples);
    for (int i = 0; i < scores->samples; i++)
        scores->patients[i] = i;
    return true;
}

bool scores_open(Dataset *results, Scores *scores, Error *err)
{
    const char *reasons[REASON_COUNT];

    *scores = (Scores){
        .results = results,
        .problems = (int)dataset_length(results, "problem"),
        .methods = (int)dataset_length(results, "method"),
        .counts = (int)dataset_length(results, "source_count"),
        .repeats = (int)dataset_length(results, "repeat"),
        .folds = (int)dataset_length(results, "fold"),
        .classes = (int)dataset_length(results, "class"),
        .samples = (int)dataset_length(results, "sample"),
        .by_centre = strcmp(dataset_attribute(results, "validation"), "leave-centre-out") == 0,
    };
    if (MAX(scores->methods, scores->counts) > FRIEDMAN_MOST_GROUPS)
        return error_set(err, ERROR_INPUT, "more than %d methods or source counts to compare",
                         FRIEDMAN_MOST_GROUPS);
    scores->configurations = scores->methods * scores->counts;
    if (!need_variables(scores, err) || !check_indices(scores->true_class, scores->classes, err)
        || !check_indices(scores->test_fold, scores->folds, err) || !find_patients(scores, err))
        return false;
    scores->group = dataset_add_group(results, "statistics");
    for (int r = 0; r < REASON_COUNT; r++)
        reasons[r] = reason_text(r);
    dataset_add_text_coordinate(scores->group, "reason", reasons, REASON_COUNT,
                                "why a test is undefined");
    return true;
}

void scores_free(Scores *scores)
{
    g_clear_pointer(&scores->patients, g_free);
}

Variable *scores_add(const Scores *scores, const char *name, ValueType type, const char *dimensions,
                     const char *long_name)
{
    return dataset_add(scores->group, name, type, dimensions, long_name, NULL);
}

Variable *scores_add_p(const Scores *scores, const char *name, const char *dimensions,
                       const char *long_name, const char *sampling_unit)
{
    Variable *p = scores_add(scores, name, TYPE_DOUBLE, dimensions, long_name);

    variable_set_attribute(p, "sampling_unit", sampling_unit);
    return p;
}

Variable *scores_add_reason(const Scores *scores, const char *name, const char *dimensions)
{
    return scores_add(scores, name, TYPE_SHORT, dimensions,
                      "why it is undefined: index into reason");
}

void scores_put(const Scores *scores, const char *name, ptrdiff_t offset, double value)
{
    variable_put(dataset_find(scores->group, name), offset, value);
}

Members scores_members(const Scores *scores, int problem)
{
    const int16_t *truth = scores->true_class->shorts + AT(scores->true_class, problem);
    Members members = {.problem = problem,
                       .samples = g_new0(int, scores->samples),
                       .classes = g_new0(int, scores->samples),
                       .patients = g_new0(int, scores->samples),
                       .class_sizes = g_new0(int, scores->classes)};

    for (int i = 0; i < scores->samples; i++) {
        if (truth[i] < 0)
            continue;
        members.samples[members.count] = i;
        members.classes[members.count] = truth[i];
        members.patients[members.count++] = scores->patients[i];
        members.class_count += members.class_sizes[truth[i]]++ == 0;
    }
    return members;
}

void members_free(Members *members)
{
    g_free(members->samples);
    g_free(members->classes);
    g_free(members->patients);
    g_free(members->class_sizes);
    *members = (Members){0};
}
