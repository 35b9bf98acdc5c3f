/* What the report shows of the spectra themselves. No metric depends on it. */
#include "measures/separation.h"
#include "study/class_spectra.h"
#include "study/results.h"

bool study_problem_spectra(const Study *study, int problem, View *spectra, int *columns, Error *err)
{
    const Design *design = &study->designs[problem];
    SpectrumSet *set = design_set(design, 0);
    if (!spectrum_set_prepare(set, study->settings, err))
        return false;
    *spectra = set->spectra;
    for (int i = 0; i < set->size; i++)
        columns[design->problem->members[i]] = set->members ? set->members[i] : i;
    return true;
}

static bool add_class_spectra(const Study *study, Dataset *dataset, Error *err)
{
    class_spectra_define(dataset);
    g_autofree bool *done = g_new0(bool, study->classes->len);
    for (guint p = 0; p < study->problems->len; p++) {
        const Design *design = &study->designs[p];
        SpectrumSet *set = design_set(design, 0);
        if (!spectrum_set_prepare(set, study->settings, err))
            return false;
        for (int c = 0; c < (int)design->problem->classes->len; c++) {
            int index = design->class_index[c];
            if (!done[index])
                class_spectra_fill(dataset, index, set->spectra, set->members,
                                   design->problem->labels, design->problem->size, c);
            done[index] = true;
        }
    }
    return true;
}

/* Before and after harmonising the whole problem. */
static bool measure_separation(const Study *study, const Design *design, Separations *stages,
                               Error *err)
{
    const Problem *problem = design->problem;
    g_autoptr(SeparationDesign) pairs =
        separation_design_new(&(SeparationLabels){.count = problem->size,
                                                  .classes = problem->labels,
                                                  .batches = design->sites.codes,
                                                  .patients = problem->patients.codes,
                                                  .seed = study->settings->seed});
    SpectrumSet *set = design_set(design, study->harmonised->recipe_index);
    if (!spectrum_set_prepare(set, study->harmonised->settings, err))
        return false;
    for (int after = 0; after < 2; after++) {
        g_auto(Subset) all = subset_of(set, NULL);
        g_auto(Pipeline) pipeline = pipeline_of(study->harmonised->settings, NULL);
        if (!pipeline_learn_steps(&pipeline, set, STEP_AT_harmonise + after, &all, err)
            || !separation_measure(pairs, all.cases.spectra, MEASURE_COSINE, &stages[after], err))
            return false;
    }
    return true;
}

bool results_add_cohort_figures(Results *results, Error *err)
{
    const Study *study = results->study;
    Dataset *dataset = results->dataset;
    if (!add_class_spectra(study, dataset, err))
        return false;
    if (study->site_label == LABEL_COUNT)
        return true;
    dataset_add_text_coordinate(dataset, "stage", (const char *const[]){"before", "after"}, 2,
                                "before or after harmonising");
    Variable *of_class = dataset_add(dataset, "class_separation", TYPE_DOUBLE, "problem stage",
                                     "AUC of cosine similarity for sharing a class", NULL);
    Variable *of_site = dataset_add(dataset, "site_separation", TYPE_DOUBLE, "problem stage",
                                    "AUC of cosine similarity for sharing a site", NULL);
    variable_set_attribute(of_site, "label", label_names[study->site_label]);
    for (guint p = 0; p < study->problems->len; p++) {
        Separations stages[2];
        if (!measure_separation(study, &study->designs[p], stages, err))
            return false;
        for (int stage = 0; stage < 2; stage++) {
            of_class->doubles[AT(of_class, p, stage)] = stages[stage].of_class.auc;
            of_site->doubles[AT(of_site, p, stage)] = stages[stage].of_batch.auc;
        }
    }
    return true;
}
