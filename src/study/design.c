/* One problem's folds and source counts, and the checks that they can work. */

#include "design/given_folds.h"
#include "study/tasks.h"

enum { USUAL_MOST_SOURCES = 8, DEALING_TRIES = 100 };

/* The first class that some fold's training side lacks, or -1. Also measures the folds. */
static int check_folds(const Study *study, Design *design, const int *fold_of, int *bad_fold)
{
    Population population = problem_population(design->problem);
    g_autofree int *train = g_new(int, population.count), *test = g_new(int, population.count);
    int least = design->least_training;
    design->fold_count = 0;
    for (*bad_fold = 0; *bad_fold < study->folds; ++*bad_fold) {
        folds_split(&population, fold_of, *bad_fold, train, test);
        int missing = folds_missing_class(&population, train);
        if (missing >= 0)
            return missing;
        design->fold_count += folds_count_labelled(test, population.count) > 0;
        least = MIN(least, folds_count_labelled(train, population.count));
    }
    design->least_training = least;
    return -1;
}

static bool deal_folds(const Study *study, Design *design, Error *err)
{
    const Problem *problem = design->problem;
    Population population = problem_population(problem);
    if (study->folds > problem->patients.count)
        return error_set(err, ERROR_INPUT,
                         "%s: %d folds are more than the %d patients of problem %s",
                         settings_place(study->settings, "folds"), study->folds,
                         problem->patients.count, problem->name);
    design->fold_of = g_new(int, (size_t)study->repeats * problem->size);
    for (int repeat = 0; repeat < study->repeats; repeat++) {
        int *fold_of = design->fold_of + (ptrdiff_t)repeat * problem->size, missing = 0, fold = 0;
        Rng rng = rng_named(study->settings->seed, "folds/%d", repeat);
        /* Patients of several classes can land so that one fold holds all of a rare class. */
        for (int tries = 0; missing >= 0 && tries < DEALING_TRIES; tries++) {
            folds_deal(&population, study->folds, &rng, fold_of);
            missing = check_folds(study, design, fold_of, &fold);
        }
        if (missing >= 0)
            return error_set(err, ERROR_INPUT,
                             "%s: problem %s: the patients of class %s cannot be spread over %d "
                             "folds; use more folds, or merge the class",
                             problem->place, problem->name,
                             (char *)problem->classes->pdata[missing], study->folds);
    }
    return true;
}

static bool fold_by_label(const Study *study, Design *design, Error *err)
{
    const Problem *problem = design->problem;
    const char *place = settings_place(study->settings, "validation");
    Label label = study->validation->label;
    design->fold_of = g_new(int, problem->size);
    for (int i = 0; i < problem->size; i++) {
        design->fold_of[i] = study->fold_groups.codes[problem->members[i]];
        if (!study->validation->given && !*cohort_label(problem->cohort, label, i))
            return error_set(err, ERROR_INPUT, "%s: spectrum %s has no %s", place,
                             cohort_label(problem->cohort, LABEL_ID, i), label_names[label]);
    }
    if (study->validation->given && !given_folds_check(problem, design->fold_of, err))
        return error_wrap(err, "%s: problem %s", place, problem->name);
    int fold = 0, missing = check_folds(study, design, design->fold_of, &fold);
    return missing < 0
           || error_set(err, ERROR_INPUT,
                        "%s: problem %s: without %s %s no patient of class %s is left to train "
                        "on%s; merge the class, or leave it out with problems",
                        place, problem->name, label_names[label],
                        (char *)study->fold_groups.names->pdata[fold],
                        (char *)problem->classes->pdata[missing],
                        study->validation->given
                            ? ""
                            : " (a patient seen there is held out at every centre)");
}

static bool choose_counts(const Study *study, Design *design, Error *err)
{
    const Problem *problem = design->problem;
    g_autoptr(GArray) usual = g_array_new(FALSE, FALSE, sizeof(int));
    for (int k = (int)problem->classes->len; k <= USUAL_MOST_SOURCES || !usual->len; k++)
        g_array_append_val(usual, k);
    g_autofree char *points = g_strconcat("points of a spectrum in problem ", problem->name, NULL);
    g_autofree char *spectra =
        g_strconcat("training spectra of a fold of problem ", problem->name, NULL);
    CountRules rules = {study->settings,
                        study->variants,
                        problem->counts,
                        problem->place,
                        usual,
                        (int)study->cohort->intensity.rows,
                        design->least_training,
                        points,
                        spectra,
                        true};
    for (int v = 0; v < study_all_variants(study); v++) {
        GArray *counts = counts_choose(study_variant(study, v), &rules, err);
        if (!counts)
            return false;
        g_ptr_array_add(design->counts, counts);
        configurations_group(study_variant(study, v), counts, design->groups);
    }
    return true;
}

bool design_init(const Study *study, const Problem *problem, Design *design, Error *err)
{
    design->problem = problem;
    design->least_training = problem->size;
    design->counts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    design->groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    design->class_index = g_new(int, problem->classes->len);
    for (guint c = 0, index = 0; c < problem->classes->len; c++) {
        g_ptr_array_find_with_equal_func(study->classes, problem->classes->pdata[c], g_str_equal,
                                         &index);
        design->class_index[c] = (int)index;
    }
    if (study->site_label != LABEL_COUNT)
        design->sites = cohort_factor(problem->cohort, study->site_label);
    SpectrumSet set = spectrum_set(study->settings, study->cohort, problem->members, problem->size,
                                   &design->sites);
    design->sets = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof set), &set, 1);
    g_array_set_clear_func(design->sets, (GDestroyNotify)spectrum_set_free);
    for (int v = 0; v < study_all_variants(study); v++)
        while ((int)design->sets->len <= study_variant(study, v)->recipe_index)
            g_array_append_val(design->sets, set);
    return (folds_are_fixed(study) ? fold_by_label : deal_folds)(study, design, err)
           && choose_counts(study, design, err);
}

void design_clear(Design *design)
{
    if (!design->problem)
        return;
    g_free(design->class_index);
    factor_free(&design->sites);
    g_free(design->fold_of);
    g_ptr_array_unref(design->counts);
    g_ptr_array_unref(design->groups);
    g_array_unref(design->sets);
}
