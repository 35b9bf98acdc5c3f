/* Checks a job against its cohort, and lists the tasks. */
#include <string.h>

#include "core/balance.h"
#include "core/text.h"
#include "study/tasks.h"

static const double MAX_CELLS = 5e7, MAX_PREDICTIONS = 2e9;

static bool has_negative(View spectra)
{
    for (ptrdiff_t j = 0; j < spectra.cols; j++)
        for (ptrdiff_t i = 0; i < spectra.rows; i++)
            if (view_column(spectra, j)[i] < 0)
                return true;
    return false;
}

bool study_check_signs(const Settings *settings, const Cohort *cohort, const Method *method,
                       Error *err)
{
    return settings->negatives != NEGATIVES_RAW || method->traits & (SIGNED | TAKES_RAW)
           || (settings->harmonise == HARMONISE_NONE && !has_negative(cohort->intensity))
           || error_set(err, ERROR_INPUT,
                        "%s: %s cannot take negative values raw; choose split, abs, clip or shift",
                        settings_place(settings, "negatives"), method->name);
}

static bool choose_validation(Study *study, Error *err)
{
    const Settings *settings = study->settings;
    study->by_centre = settings->validation == VALIDATION_LEAVE_CENTRE_OUT;
    study->repeats = settings->repeats;
    study->folds = settings->folds;
    if (!study->by_centre)
        return true;
    study->centres = cohort_factor(study->cohort, LABEL_CENTRE);
    study->folds = study->centres.count;
    if (study->folds < 2 || study->folds > G_MAXINT16)
        return error_set(err, ERROR_INPUT,
                         "%s: leave-centre-out needs a centre column with 2 to %d centres",
                         settings_place(settings, "validation"), G_MAXINT16);
    bool alike = true;
    for (guint v = 0; v < study->variants->len; v++)
        alike &= variant_repeats_alike(study, (int)v);
    if (alike && study->repeats > 1) {
        study->repeats = 1;
        cohort_note(study->cohort, NULL,
                    "One repeat was run: the centres fix the folds and no method has a random "
                    "start, so further repeats would be identical");
    }
    return true;
}

static bool lay_out_designs(Study *study, Error *err)
{
    double predictions = 0;
    for (guint p = 0; p < study->problems->len; p++) {
        const Problem *problem = study->problems->pdata[p];
        predictions += (double)problem->size * study->repeats;
        for (guint c = 0; c < problem->classes->len; c++)
            if (!g_ptr_array_find_with_equal_func(study->classes, problem->classes->pdata[c],
                                                  g_str_equal, NULL))
                g_ptr_array_add(study->classes, problem->classes->pdata[c]);
    }
    if (predictions > MAX_PREDICTIONS)
        return error_set(err, ERROR_INPUT, "%s: problems x repeats x spectra may be at most %.0e",
                         settings_place(study->settings, "repeats"), MAX_PREDICTIONS);
    g_ptr_array_sort(study->classes, text_compare);
    study->designs = g_new0(Design, study->problems->len);
    for (guint p = 0; p < study->problems->len; p++) {
        if (!design_init(study, study->problems->pdata[p], &study->designs[p], err))
            return false;
        for (guint v = 0; v < study->variants->len; v++) {
            const GArray *counts = study->designs[p].counts->pdata[v];
            counts_tidy(g_array_append_vals(study->counts, counts->data, counts->len));
        }
    }
    double cells = (double)study->problems->len * study->variants->len * study->counts->len
                   * study->repeats * study->folds;
    return cells <= MAX_CELLS
           || error_set(err, ERROR_INPUT,
                        "the grid has %.3g cells (problems x methods x source counts x repeats x "
                        "folds), and the limit is %.0e",
                        cells, MAX_CELLS);
}

/* A nested method takes all its counts in one fit; any other, one each. */
static void add_tasks(Study *study, StudyTask task)
{
    const GArray *counts = study->designs[task.problem].counts->pdata[task.variant];
    bool nested = study_variant(study, task.variant)->method->traits & NESTED_IN_K;
    task.count_total = nested ? (int)counts->len : 1;
    for (; task.first_count < (int)counts->len; task.first_count += task.count_total)
        g_array_append_val(study->tasks, task);
}

static void list_tasks(Study *study, int p)
{
    const Design *design = &study->designs[p];
    g_autofree bool *used = g_new0(bool, study->folds);
    for (int i = 0; i < design->problem->size; i++)
        used[design->fold_of[i]] = true;
    for (int v = 0; v < (int)study->variants->len; v++) {
        if (study->settings->whole_fits)
            add_tasks(study, (StudyTask){.problem = p, .variant = v, .fold = WHOLE_PROBLEM});
        for (int r = 0; r < (variant_repeats_alike(study, v) ? 1 : study->repeats); r++)
            for (int f = 0; f < study->folds; f++)
                if (used[f])
                    add_tasks(study,
                              (StudyTask){.problem = p, .variant = v, .repeat = r, .fold = f});
    }
}

static void note_unlabelled(Study *study)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (int i = 0; i < cohort_size(study->cohort); i++)
        if (!*cohort_label(study->cohort, LABEL_CLASS, i))
            g_ptr_array_add(ids, (gpointer)cohort_label(study->cohort, LABEL_ID, i));
    g_autofree char *list = text_list(ids, 20);
    if (ids->len)
        cohort_note(study->cohort, list, "%u %s no class and %s left out", ids->len,
                    ids->len == 1 ? "spectrum has" : "spectra have",
                    ids->len == 1 ? "was" : "were");
}

static void note_confounding(Study *study, const Problem *problem, Label label)
{
    g_auto(Factor) sites = cohort_factor(problem->cohort, label);
    int worst = 0;
    if (sites.count > 1
        && balance_confounding(problem->labels, (int)problem->classes->len, sites.codes,
                               sites.count, problem->size, &worst)
               >= BALANCE_CONFOUNDED)
        cohort_note(study->cohort, NULL,
                    "In problem %s, class %s is confounded with %s, so a classifier may learn "
                    "where a spectrum was measured instead of its diagnosis%s",
                    problem->name, (char *)problem->classes->pdata[worst], label_names[label],
                    label == LABEL_CENTRE ? "; validation: leave-centre-out shows whether it does"
                                          : "");
}

static void note_design(Study *study)
{
    note_unlabelled(study);
    for (guint p = 0; p < study->problems->len && !study->by_centre; p++) {
        note_confounding(study, study->problems->pdata[p], LABEL_CENTRE);
        note_confounding(study, study->problems->pdata[p], LABEL_BATCH);
    }
    if (study->by_centre && study->site_label == LABEL_CENTRE)
        cohort_note(study->cohort, NULL,
                    "Under leave-centre-out the held-out centre is never seen in training, so its "
                    "spectra are left uncorrected; only the training centres are harmonised");
    if (study->settings->fit_on == FIT_ON_ALL)
        cohort_note(study->cohort, NULL, "%s", STUDY_LEAK_WARNING);
}

static bool study_prepare(Study *study, Error *err)
{
    const Settings *settings = study->settings;
    study->variants = variants_resolve(settings, STUDY_USUAL_METHODS, err);
    study->problems = study->variants ? problems_resolve(settings, study->cohort, err) : NULL;
    if (!study->problems || !pipeline_site_label(settings, study->cohort, &study->site_label, err))
        return false;
    for (guint p = 0; p < study->problems->len && study->site_label != LABEL_COUNT; p++) {
        const Problem *problem = study->problems->pdata[p];
        if (!harmoniser_check_classes(problem->cohort, study->site_label, problem->labels, err))
            return error_wrap(err, "problem %s", problem->name);
    }
    for (guint v = 0; v < study->variants->len; v++)
        if (!study_check_signs(settings, study->cohort, study_variant(study, (int)v)->method, err))
            return false;
    if (!choose_validation(study, err) || !lay_out_designs(study, err))
        return false;
    for (guint p = 0; p < study->problems->len; p++)
        list_tasks(study, (int)p);
    note_design(study);
    return true;
}

Study *study_new(const Settings *settings, const Cohort *cohort, const Monitor *monitor, Error *err)
{
    g_autoptr(Study) study = g_new0(Study, 1);
    *study = (Study){.settings = settings,
                     .cohort = cohort_like(cohort, NULL, cohort_size(cohort)),
                     .classes = g_ptr_array_new(),
                     .counts = g_array_new(FALSE, FALSE, sizeof(int)),
                     .tasks = g_array_new(FALSE, FALSE, sizeof(StudyTask))};
    study->cohort->intensity = cohort->intensity;
    if (!study_prepare(study, err))
        return NULL;
    cohort_tell_notes(study->cohort, cohort->notes->len, monitor);
    study_tell_signs(settings, cohort, study->variants, monitor);
    return g_steal_pointer(&study);
}

void study_free(Study *study)
{
    if (!study)
        return;
    for (guint p = 0; study->designs && p < study->problems->len; p++)
        design_clear(&study->designs[p]);
    g_free(study->designs);
    g_clear_pointer(&study->problems, g_ptr_array_unref);
    g_clear_pointer(&study->variants, g_array_unref);
    g_ptr_array_unref(study->classes);
    g_array_unref(study->counts);
    g_array_unref(study->tasks);
    factor_free(&study->centres);
    cohort_free(study->cohort);
    g_free(study);
}

ptrdiff_t study_task_count(const Study *study)
{
    return study->tasks->len;
}
