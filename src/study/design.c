/* One problem's folds and source counts, and the checks that they can work. */
#include <string.h>

#include "core/text.h"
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

static bool fold_by_centre(const Study *study, Design *design, Error *err)
{
    const Problem *problem = design->problem;
    const char *place = settings_place(study->settings, "validation");
    design->fold_of = g_new(int, problem->size);
    for (int i = 0; i < problem->size; i++) {
        design->fold_of[i] = study->centres.codes[problem->members[i]];
        if (!*cohort_label(problem->cohort, LABEL_CENTRE, i))
            return error_set(err, ERROR_INPUT, "%s: spectrum %s has no centre", place,
                             cohort_label(problem->cohort, LABEL_ID, i));
    }
    int fold = 0, missing = check_folds(study, design, design->fold_of, &fold);
    return missing < 0
           || error_set(err, ERROR_INPUT,
                        "%s: problem %s: without centre %s no patient of class %s is left to train "
                        "on (a patient seen there is held out at every centre); merge the class, "
                        "or leave it out with problems",
                        place, problem->name, (char *)study->centres.names->pdata[fold],
                        (char *)problem->classes->pdata[missing]);
}

/* The counts that the user gave for this variant, or NULL; `place` says where. */
static GArray *given_counts(const Study *study, const Design *design, const Variant *variant,
                            GArray *of_job, const char **place)
{
    /* A count of sources is no count of peaks, unless nothing else is meant. */
    if (variant->counts_given || (variant->counts && !variants_all_count_peaks(study->variants))) {
        *place = variant->place;
        return variant->counts_given ? variant->counts : NULL;
    }
    *place = design->problem->counts ? design->problem->place
                                     : settings_place(study->settings, "sources");
    return design->problem->counts ? design->problem->counts : of_job;
}

/* Defaults shrink to fit a small cohort. */
static GArray *usual_counts(const Design *design, const Variant *variant, int most)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(int));
    int classes = (int)design->problem->classes->len;
    if (variant->counts)
        g_array_append_vals(counts, variant->counts->data, variant->counts->len);
    for (int k = classes; !variant->counts && k <= MAX(classes, USUAL_MOST_SOURCES); k++)
        g_array_append_val(counts, k);
    for (guint i = 0; i < counts->len; i++)
        g_array_index(counts, int, i) = MIN(g_array_index(counts, int, i), most);
    return counts_tidy(counts);
}

static bool choose_counts(const Study *study, Design *design, Error *err)
{
    const Node *setting = study->settings->sources;
    g_autoptr(GArray) of_job = setting ? counts_parse(setting, err) : NULL;
    if (setting && !of_job)
        return false;
    int points = (int)study->cohort->intensity.rows;
    for (guint v = 0; v < study->variants->len; v++) {
        const Variant *variant = study_variant(study, (int)v);
        bool peaks = variant->method->traits & COUNTS_PEAKS;
        int most = peaks ? points : MIN(points, design->least_training);
        const char *place = NULL;
        GArray *counts = given_counts(study, design, variant, of_job, &place);
        counts = counts ? g_array_ref(counts) : usual_counts(design, variant, most);
        g_ptr_array_add(design->counts, counts);
        int largest = g_array_index(counts, int, counts->len - 1);
        if (largest > most)
            return error_set(err, ERROR_INPUT, "%s: %d sources are more than the %d %s problem %s",
                             place, largest, most,
                             most == points ? "points of a spectrum in"
                                            : "training spectra of a fold of",
                             design->problem->name);
    }
    return true;
}

bool design_init(const Study *study, const Problem *problem, Design *design, Error *err)
{
    design->problem = problem;
    design->least_training = problem->size;
    design->counts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_mutex_init(&design->gram_lock);
    design->class_index = g_new(int, problem->classes->len);
    for (guint c = 0, index = 0; c < problem->classes->len; c++) {
        g_ptr_array_find_with_equal_func(study->classes, problem->classes->pdata[c], g_str_equal,
                                         &index);
        design->class_index[c] = (int)index;
    }
    design->column_rows = g_new0(int, cohort_size(study->cohort));
    for (int i = 0; i < problem->size; i++)
        design->column_rows[problem->members[i]] = i;
    if (study->site_label != LABEL_COUNT) {
        design->sites = cohort_factor(problem->cohort, study->site_label);
        design->column_sites = g_new0(int, cohort_size(study->cohort));
        for (int i = 0; i < problem->size; i++)
            design->column_sites[problem->members[i]] = design->sites.codes[i];
    }
    return (study->by_centre ? fold_by_centre : deal_folds)(study, design, err)
           && choose_counts(study, design, err);
}

bool design_shares_gram(const Study *study, const Design *design, int variant)
{
    /* With many more spectra than points, the matrix would cost more than it saves. */
    return pipeline_can_share_gram(study->settings, study_variant(study, variant)->method)
           && design->problem->size <= 2 * study->cohort->intensity.rows;
}

void design_clear(Design *design)
{
    if (!design->problem)
        return;
    g_free(design->class_index);
    factor_free(&design->sites);
    g_free(design->fold_of);
    g_ptr_array_unref(design->counts);
    g_free(design->column_sites);
    g_free(design->column_rows);
    g_mutex_clear(&design->gram_lock);
    matrix_free(&design->gram);
}
