#include "analysis/study/measures.h"

#include "analysis/study/intervals.h"
#include "analysis/study/selection.h"

static const struct {
    const char *name;
    const char *fold_name; /* of the variable for the corrected t */
    bool by_class;
} metrics[] = {
    {"test_ber", "ber_share", false},         {"train_ber", NULL, false},
    {"test_accuracy", "test_accuracy", true}, {"train_accuracy", NULL, true},
    {"test_auc", "test_auc", true},           {"train_auc", NULL, true},
};

GArray *measures_define(const SavedStudy *study, Error *err)
{
    g_autoptr(GArray) measures = g_array_new(false, false, sizeof(Measure));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    size_t used = study->decompositions.count > MOST_FULLY_TESTED ? 1 : G_N_ELEMENTS(metrics);

    for (size_t i = 0; i < used; i++) {
        const char *shape = metrics[i].by_class ? CELL " class" : CELL,
                   *fold = metrics[i].fold_name;
        Measure measure = {
            dataset_need(study->file.dataset, metrics[i].name, TYPE_DOUBLE, shape, err),
            fold ? dataset_need(study->file.dataset, fold, TYPE_DOUBLE, shape, err) : NULL,
            ALL_CLASSES};

        if (!measure.values || (fold && !measure.fold_values))
            return NULL;
        g_array_append_val(measures, measure);
        g_ptr_array_add(names, g_strdup(metrics[i].name));
    }
    for (size_t i = 0; i < used; i++) {
        Measure measure = g_array_index(measures, Measure, i);

        for (int c = 0; metrics[i].by_class && measure.fold_values && c < study->classes; c++) {
            measure.class_index = c;
            g_array_append_val(measures, measure);
            g_ptr_array_add(names,
                            g_strconcat(metrics[i].name, ":", study->class_name->texts[c], NULL));
        }
    }
    dataset_add_text_coordinate(study->group, "measure", (const char *const *)names->pdata,
                                names->len, "metric, averaged over classes or of one class");
    return g_steal_pointer(&measures);
}

typedef struct {
    double sum, count;
} Mean;

static void mean_add(Mean *mean, double value)
{
    if (!isnan(value)) {
        mean->sum += value;
        mean->count++;
    }
}

static double mean_of(Mean mean)
{
    return mean.count > 0 ? mean.sum / mean.count : NAN;
}

static double cell_value(const SavedStudy *study, const Variable *values, int class_index,
                         ptrdiff_t cell)
{
    Mean mean = {0};

    if (values->rank == study->failed->rank)
        return values->doubles[cell];
    if (class_index != ALL_CLASSES)
        return values->doubles[cell * study->classes + class_index];
    for (int c = 0; c < study->classes; c++)
        mean_add(&mean, values->doubles[cell * study->classes + c]);
    return mean_of(mean);
}

static double chosen_mean(const SavedStudy *study, Measure measure, int problem, const int *choices)
{
    Mean mean = {0};

    for (ptrdiff_t s = 0; s < split_count(study); s++)
        if (choices[s] != NO_CHOICE)
            mean_add(&mean, cell_value(study, measure.values, measure.class_index,
                                       cell_offset(study, problem, choices[s], s)));
    return mean_of(mean);
}

const Variable *measures_observe(const SavedStudy *study, const GArray *measures)
{
    g_autofree char *dimensions =
        g_strdup_printf("problem measure %s source_count", compared_dimension(study));
    Variable *observation =
        statistic_add(study, "observation", TYPE_DOUBLE, dimensions, "mean over folds and repeats");

    for (int problem = 0; problem < study->problems; problem++)
        for (int d = 0; d < study->decompositions.count; d++)
            for (int k = 0; k < study->counts; k++) {
                g_autofree int *choices =
                    select_inner(study, problem, (Candidates){ANY, d, ANY, k});

                for (guint i = 0; i < measures->len; i++)
                    observation->doubles[AT(observation, problem, i, d, k)] =
                        chosen_mean(study, g_array_index(measures, Measure, i), problem, choices);
            }
    return observation;
}

ptrdiff_t measure_unit_count(const SavedStudy *study)
{
    return study->by_centre || study->given_folds ? study->folds : split_count(study);
}

const char *measure_unit_name(const SavedStudy *study)
{
    return study->by_centre     ? "one held-out centre, averaged over repeats"
           : study->given_folds ? "one given fold, averaged over repeats"
                                : "one fold of one repeat";
}

/* A repeat that holds out the same folds is averaged rather than counted. */
void measure_units(const SavedStudy *study, Measure measure, int problem, const int *choices,
                   double *values)
{
    const int32_t *tested = study->test_count->ints + AT(study->test_count, problem);
    ptrdiff_t units = measure_unit_count(study);

    for (ptrdiff_t unit = 0; unit < units; unit++) {
        Mean mean = {0};

        for (ptrdiff_t s = unit; s < split_count(study); s += units)
            if (choices[s] != NO_CHOICE && tested[s] > 0)
                mean_add(&mean, cell_value(study, measure.fold_values, measure.class_index,
                                           cell_offset(study, problem, choices[s], s)));
        values[unit] = mean_of(mean);
    }
}

CorrectedT compare_units(const SavedStudy *study, int problem, const double *a, const double *b)
{
    ptrdiff_t units = measure_unit_count(study), count = 0;
    g_autofree double *differences = g_new0(double, units);

    for (ptrdiff_t i = 0; i < units; i++)
        if (!isnan(a[i] - b[i]))
            differences[count++] = a[i] - b[i];
    return corrected_t(differences, count, test_over_train(study, problem));
}
