/* The variables of results.nc that the fits of curve.h fill. */
#include "study/curve_fits.h"

typedef enum { SITE_PREDICTED, SITE_OFFSET_P, SITE_OFFSET_VARIANCE } SiteVariable;

/* A label's variable, which is added at its first use. */
static Variable *site_variable(Dataset *results, Label label, SiteVariable which)
{
    static const struct {
        const char *suffix;
        ValueType type;
        const char *dimensions, *meaning;
    } rows[] = {
        {"_left_out_predicted", TYPE_SHORT, "problem repeat sample",
         "out-of-fold prediction of the fold's chosen configuration, trained without the "
         "spectrum's value of this label"},
        {"_offset_p", TYPE_DOUBLE, "problem",
         "p-value for no offset between the values of this label"},
        {"_offset_variance", TYPE_DOUBLE, "problem",
         "variance of a new value's offset over that within values; 0 if there are over three"}};
    g_autofree char *name = g_strconcat(label_names[label], rows[which].suffix, NULL);
    Variable *known = dataset_find(results, name);
    return known ? known
                 : dataset_add(results, name, rows[which].type, rows[which].dimensions,
                               rows[which].meaning, NULL);
}

static bool test_offsets(const Study *study, int p, Dataset *results, Error *err)
{
    const Problem *problem = study->designs[p].problem;
    Population population = problem_population(problem);
    g_autofree int *columns = g_new0(int, cohort_size(study->cohort));
    for (int step = CURVE_STEPS; step < ALL_STEPS; step += SITE_GROUPS) {
        LeftOut out = left_out_at(study, p, step);
        View spectra;
        if (!out.group_of)
            continue;
        if (!study_problem_spectra(study, p, &spectra, columns, err))
            return false;
        for (int i = 0; i < problem->size; i++)
            columns[i] = columns[problem->members[i]];
        site_variable(results, out.label, SITE_PREDICTED); /* now, whichever fit ends first */
        SiteOffsets offsets = site_offsets(&population, out.group_of, spectra, columns);
        site_variable(results, out.label, SITE_OFFSET_P)->doubles[p] = offsets.p;
        site_variable(results, out.label, SITE_OFFSET_VARIANCE)->doubles[p] = offsets.variance;
    }
    return true;
}

bool curve_define(const Study *study, Dataset *results, Error *err)
{
    for (guint p = 0; p < study->problems->len; p++)
        if (!test_offsets(study, (int)p, results, err))
            return false;
    if (!study->settings->learning_curve)
        return true;
    int percents[CURVE_STEPS];
    for (int step = 0; step < CURVE_STEPS; step++)
        percents[step] = 100 * (LEAST_QUARTERS + step) / QUARTERS;
    dataset_add_int_coordinate(results, "curve_percent", percents, CURVE_STEPS,
                               "percentage of the training patients");
    dataset_add(results, "curve_predicted", TYPE_SHORT, "problem curve_percent repeat sample",
                "out-of-fold prediction of the fold's chosen configuration", NULL);
    dataset_add(results, "curve_train_count", TYPE_INT, "problem curve_percent repeat fold",
                "training spectra", NULL);
    return true;
}

bool curve_record(const Study *study, ptrdiff_t fit, const void *bytes, size_t size,
                  Dataset *results)
{
    if (!curve_is_outcome(bytes, size))
        return false;
    Configuration configuration;
    StudyTask task = curve_task(study, fit, &configuration);
    const Design *design = &study->designs[task.problem];
    const int *fold_of = design_folds(study, design, task.repeat);
    g_autofree int *values =
        g_memdup2((const char *)bytes + sizeof CURVE_MARK, size - sizeof CURVE_MARK);
    size_t count = (size - sizeof CURVE_MARK) / sizeof(int) - 1, held_out = 0;
    for (int i = 0; i < design->problem->size; i++)
        held_out += fold_of[i] == task.fold;
    for (size_t j = 1; j <= count; j++)
        if (count != held_out || (guint)values[j] >= design->problem->classes->len)
            return false;

    int step = (int)(fit % ALL_STEPS);
    LeftOut out = left_out_at(study, task.problem, step);
    Variable *predicted = out.group_of ? site_variable(results, out.label, SITE_PREDICTED)
                                       : dataset_find(results, "curve_predicted");
    int16_t *classes = predicted->shorts
                       + (out.group_of ? AT(predicted, task.problem, task.repeat)
                                       : AT(predicted, task.problem, step, task.repeat));
    if (!out.group_of) {
        Variable *sizes = dataset_find(results, "curve_train_count");
        sizes->ints[AT(sizes, task.problem, step, task.repeat, task.fold)] = values[0];
    }
    for (int i = 0, j = 0; count && i < design->problem->size; i++) {
        j += fold_of[i] == task.fold;
        if (fold_of[i] == task.fold && (!out.group_of || is_left_out(out, i)))
            classes[design->problem->members[i]] = (int16_t)design->class_index[values[j]];
    }
    return true;
}
