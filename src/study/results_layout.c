/* results.nc before any task has run, and after the last. */
#include <string.h>

#include "store/provenance.h"
#include "study/results.h"

static bool saves_sources(const Variant *variant)
{
    return !variant->method->count_noun && !variant->rotates;
}

static bool saves_leading_sources(const Study *study, const Variant *variant)
{
    return variant->rotates && method_has_count(variant->method) && study->settings->whole_fits;
}

/* The most sources of any variant that saves them all; 0 if none does. */
static int component_count(const Study *study)
{
    int most = 0;
    for (guint p = 0; p < study->problems->len; p++)
        for (guint v = 0; v < study->variants->len; v++) {
            const GArray *counts = study->designs[p].counts->pdata[v];
            if (saves_sources(study_variant(study, (int)v)))
                most = MAX(most, g_array_index(counts, int, counts->len - 1));
        }
    return most;
}

/* How many configurations the grid has, how many of them save their sources, and how many variants
 * save only their leading ones. */
static void count_configurations(const Study *study, double *tried, double *figured, double *led)
{
    for (guint p = 0; p < study->problems->len; p++)
        for (guint v = 0; v < study->variants->len; v++) {
            const GArray *counts = study->designs[p].counts->pdata[v];
            *tried += counts->len;
            *figured += saves_sources(study_variant(study, (int)v)) ? counts->len : 0;
            *led += saves_leading_sources(study, study_variant(study, (int)v));
        }
}

/* A variable with `bytes` for each of `all` configurations, of which `set` have values. */
static double ragged_bytes(double bytes, double set, double all)
{
    return bytes * (bytes < RAGGED_FROM_BYTES ? all : set + 1);
}

double results_bytes(const Study *study)
{
    double classes = study->classes->len, samples = cohort_size(study->cohort), tried = 0,
           figured = 0, led = 0;
    double all = (double)study->problems->len * study->variants->len * study->counts->len;
    double numbers = CELL_NUMBER_COUNT + DIAGNOSTIC_COUNT + 2 + 8 * classes;
    double points = (double)study->cohort->intensity.rows;
    double sources = sizeof(float) * component_count(study) * points;
    count_configurations(study, &tried, &figured, &led);
    return all * sizeof(double)
               * (study->repeats * (study->folds * numbers + 4 * classes)
                  + (double)study->folds * study->settings->permutations)
           + ragged_bytes(sizeof(double) * study->repeats * samples * classes, tried, all)
           + ragged_bytes(sizeof(int16_t) * study->repeats * samples, tried, all)
           + ragged_bytes(sizeof(float) * samples * classes, tried, all)
           + ragged_bytes(sizeof(float) * samples * 2, tried, all)
           + ragged_bytes(sizeof(float) * component_count(study) * samples, figured, all)
           + ragged_bytes(sources, figured, all) + sizeof(float) * LEADING_SOURCES * points * led
           + figured
                 * (sources * STABILITY_FOLDS
                    + 2 * sizeof(float) * component_count(study) * samples);
}

static void add_coordinates(const Study *study, Dataset *dataset)
{
    g_autofree const char **names = g_new(const char *, study->problems->len);
    for (guint p = 0; p < study->problems->len; p++)
        names[p] = study->designs[p].problem->name;
    dataset_add_text_coordinate(dataset, "problem", names, study->problems->len,
                                "set of classes to tell apart");
    variants_describe(study->variants, dataset);
    dataset_add_int_coordinate(dataset, "source_count", &g_array_index(study->counts, int, 0),
                               study->counts->len, "number of sources");
    dataset_add_int_coordinate(dataset, "repeat", NULL, study->repeats, "repeat");
    dataset_add_int_coordinate(dataset, "fold", NULL, study->folds, "fold");
    dataset_add_text_coordinate(dataset, "class", (const char *const *)study->classes->pdata,
                                study->classes->len, "class, after merging");
    dataset_add_int_coordinate(dataset, "component", NULL, MAX(component_count(study), 1),
                               "source");
    dataset_add_int_coordinate(dataset, "discriminant", NULL, 2, "canonical discriminant");
    provenance_add_cohort(dataset, study->cohort, "diagnosis");

    const Digest *digests = study_spectrum_digests(study);
    Variable *hashes = dataset_add(dataset, "spectrum_sha256", TYPE_TEXT, "sample",
                                   "SHA-256 of the preprocessed spectrum", NULL);
    for (ptrdiff_t i = 0; i < hashes->size; i++) {
        g_autofree char *hex = digest_hex(digests[i]);
        variable_set_text(hashes, i, hex);
    }
    if (!folds_are_fixed(study))
        return;
    Variable *held_out =
        dataset_add(dataset, study->validation->given ? "fold_name" : "fold_centre", TYPE_TEXT,
                    "fold", study->validation->fold_is, NULL);
    for (int f = 0; f < study->folds; f++)
        variable_set_text(held_out, f, study->fold_groups.names->pdata[f]);
}

static void add_design(const Study *study, Dataset *dataset)
{
    Variable *truth =
        dataset_add(dataset, "true_class", TYPE_SHORT, "problem sample", "index into class", NULL);
    Variable *test_fold = dataset_add(dataset, "test_fold", TYPE_SHORT, "problem repeat sample",
                                      "fold that holds the sample out", NULL);
    Variable *train_count = dataset_add(dataset, "train_count", TYPE_INT, "problem repeat fold",
                                        "training spectra", NULL);
    Variable *test_count = dataset_add(dataset, "test_count", TYPE_INT, "problem repeat fold",
                                       "held-out spectra", NULL);
    for (int p = 0; p < (int)study->problems->len; p++) {
        const Design *design = &study->designs[p];
        const Problem *problem = design->problem;
        int n = problem->size;
        g_autofree int *train = g_new(int, n), *test = g_new(int, n);
        for (int i = 0; i < n; i++)
            truth->shorts[AT(truth, p, problem->members[i])] =
                (int16_t)design->class_index[problem->labels[i]];
        for (int r = 0; r < study->repeats; r++) {
            int16_t *folds = test_fold->shorts + AT(test_fold, p, r);
            for (int i = 0; i < n; i++)
                folds[problem->members[i]] = (int16_t)design_folds(study, design, r)[i];
            for (int f = 0; f < study->folds; f++) {
                task_split(study, &(StudyTask){.problem = p, .repeat = r, .fold = f}, train, test);
                if (!folds_count_labelled(test, n))
                    continue;
                train_count->ints[AT(train_count, p, r, f)] = folds_count_labelled(train, n);
                test_count->ints[AT(test_count, p, r, f)] = folds_count_labelled(test, n);
            }
        }
    }
}

static Variable *add_metric(const Results *results, const char *name, const char *dimensions,
                            const char *meaning)
{
    return dataset_add(results->dataset, name, TYPE_DOUBLE, dimensions, meaning, NULL);
}

static Variable *add_class_metric(const Results *results, Side side, const char *name,
                                  const char *meaning)
{
    static const char *const prefixes[] = {"train_", "test_", "pooled_"};
    static const char *const spectra[] = {", on training spectra", ", on held-out spectra",
                                          ", on a repeat's pooled predictions"};
    g_autofree char *full_name = g_strconcat(prefixes[side], name, NULL);
    g_autofree char *full_meaning = g_strconcat(meaning, spectra[side], NULL);
    return add_metric(results, full_name,
                      side == SIDE_POOLED ? CONFIGURATION " repeat class" : CELL " class",
                      full_meaning);
}

static void add_outcome_variables(Results *results)
{
    const Study *study = results->study;
    Dataset *dataset = results->dataset;
#define CELL_NUMBER(id, name, meaning)                                                             \
    results->numbers[id] = add_metric(results, name, CELL, meaning);
#include "study/cell_numbers.def"
#define DIAGNOSTIC(id, name, meaning)                                                              \
    results->numbers[CELL_NUMBER_COUNT + (id)] = add_metric(results, name, CELL, meaning);
#include "stage/diagnostics.def"
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ClassVariables *variables = &results->by_class[side];
        variables->accuracy = add_class_metric(results, side, "accuracy", "recall of the class");
        variables->auc =
            add_class_metric(results, side, "auc", "AUC of the class against the rest");
        variables->auc_low =
            add_class_metric(results, side, "auc_low", "lower 95% limit of the AUC");
        variables->auc_high =
            add_class_metric(results, side, "auc_high", "upper 95% limit of the AUC");
    }
    results->pooled_ber = add_metric(results, "pooled_ber", CONFIGURATION " repeat",
                                     "balanced error rate of a repeat's pooled predictions");
    if (results->study->settings->permutations) {
        dataset_add_int_coordinate(dataset, "permutation", NULL,
                                   results->study->settings->permutations,
                                   "permutation of the labels");
        results->permuted_ber =
            add_metric(results, "permuted_ber", CONFIGURATION " permutation",
                       "pooled balanced error rate of repeat 0 with permuted labels");
    }
    results->failed = dataset_add(dataset, "failed", TYPE_SHORT, CELL, "1 if the fit failed", NULL);
    results->predicted =
        dataset_add(dataset, "predicted", TYPE_SHORT, CONFIGURATION " repeat sample",
                    "out-of-fold prediction, an index into class", NULL);
    results->posterior = add_metric(results, "posterior", CONFIGURATION " repeat sample class",
                                    "out-of-fold posterior probability");
    if (component_count(study)) {
        results->source =
            dataset_add(dataset, "source", TYPE_FLOAT, CONFIGURATION " component point",
                        "source of the whole-problem fit", NULL);
        results->coefficient =
            dataset_add(dataset, "coefficient", TYPE_FLOAT, CONFIGURATION " component sample",
                        "feature in the whole-problem fit", NULL);
    }
    for (guint v = 0; v < study->variants->len && !results->leading; v++) {
        if (!saves_leading_sources(study, study_variant(study, (int)v)))
            continue;
        dataset_add_int_coordinate(dataset, "leading", NULL, LEADING_SOURCES, "source");
        results->leading =
            dataset_add(dataset, "leading_source", TYPE_FLOAT, "problem method leading point",
                        "one of the first sources of the whole-problem fit", NULL);
    }
    if (study->yardsticks->len) {
        results->yardstick =
            dataset_add(dataset, "yardstick_predicted", TYPE_SHORT, "problem repeat sample",
                        "out-of-fold prediction of an LDA on the whole spectrum", NULL);
        results->yardstick_ridge = add_metric(results, "yardstick_ridge", "problem repeat fold",
                                              "the ridge that its inner cross-validation chose");
    }
    dataset_add_int_coordinate(dataset, "weighed", NULL, WEIGHED_SOURCES, "source");
    results->shares =
        dataset_add(dataset, "source_share", TYPE_FLOAT, CONFIGURATION " weighed",
                    "a source's share of the separation that the whole-problem LDA finds", NULL);
    results->plane =
        dataset_add(dataset, "lda_plane", TYPE_FLOAT, CONFIGURATION " sample discriminant",
                    "discriminant of the whole-problem fit", "within-class deviations");
    results->scores = dataset_add(dataset, "lda_score", TYPE_FLOAT, CONFIGURATION " sample class",
                                  "class score of a linear method's whole-problem fit", NULL);
}

static void fold_sources_clear(gpointer item)
{
    g_free(((FoldSources *)item)->values);
}

Results *results_new(const Study *study, Error *err)
{
    if (!dataset_can_hold(results_bytes(study), err))
        return error_wrap_null(err, "the results of this grid");
    Results *results = g_new0(Results, 1);
    *results = (Results){.study = study,
                         .dataset = dataset_new("results"),
                         .repeats = g_hash_table_new_full(NULL, NULL, NULL, results_repeat_free),
                         .fold_sources = g_array_new(FALSE, FALSE, sizeof(FoldSources)),
                         .failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_array_set_clear_func(results->fold_sources, fold_sources_clear);
    provenance_add(results->dataset, study->settings, study->cohort);
    dataset_set_attribute(results->dataset, "validation", study->validation->name);
    if (study->settings->fit_on == FIT_ON_ALL)
        dataset_set_attribute(results->dataset, "leak", STUDY_LEAK_WARNING);
    add_coordinates(study, results->dataset);
    add_design(study, results->dataset);
    add_outcome_variables(results);
    return results;
}

Dataset *results_so_far(Results *results)
{
    return results->dataset;
}

Dataset *results_finish(Results *results, Error *err)
{
    g_autoptr(GList) causes =
        g_list_sort(g_hash_table_get_keys(results->failures), (GCompareFunc)strcmp);
    dataset_add_dimension(results->dataset, "failure", g_hash_table_size(results->failures));
    Variable *texts = dataset_add(results->dataset, "failure", TYPE_TEXT, "failure",
                                  "cause of failed fits", NULL);
    ptrdiff_t at = 0;
    for (const GList *cause = causes; cause; cause = cause->next)
        variable_set_text(texts, at++, cause->data);
    results_add_stability(results);
    return results_add_cohort_figures(results, err) ? results->dataset : NULL;
}

void results_free(Results *results)
{
    if (!results)
        return;
    dataset_free(results->dataset);
    g_hash_table_unref(results->repeats);
    g_array_unref(results->fold_sources);
    g_hash_table_unref(results->failures);
    g_free(results);
}
