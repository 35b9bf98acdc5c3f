/* From a finished study to the settings that fit its winner. */
#include "analysis/results/reader.h"
#include "core/text.h"
#include "model/model.h"
#include "pipeline/variants.h"
#include "steps/recipes.h"
#include "store/folder.h"
#include "store/import_record.h"
#include "workflow/workflow.h"

/* -1, with an error, if the settings do not single one out. */
static int find_problem(const Variable *names, const char *wanted, Error *err)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (int p = 0; p < names->size; p++) {
        if (wanted ? strcmp(wanted, names->texts[p]) == 0 : names->size == 1)
            return p;
        g_ptr_array_add(list, names->texts[p]);
    }
    g_autofree char *all = text_list(list, 20);
    error_record(err, ERROR_INPUT, "choose one of its problems with --problem: %s", all);
    return -1;
}

static bool take_winner(const Dataset *results, const Settings *overrides, Settings *settings,
                        Error *err)
{
    const Dataset *statistics = dataset_group(results, "statistics");
    const Variable *problems = dataset_need(results, "problem", TYPE_TEXT, "problem", err);
    const Variable *labels = dataset_need(results, "method", TYPE_TEXT, "method", err);
    const Variable *counts = dataset_need(results, "source_count", TYPE_INT, "source_count", err);
    const Variable *method = dataset_need(statistics, "best_method", TYPE_INT, "problem", err);
    const Variable *count = dataset_need(statistics, "best_source_count", TYPE_INT, "problem", err);
    if (!problems || !labels || !counts || !method || !count)
        return false;
    if (*dataset_attribute(results, "leak"))
        return error_set(err, ERROR_INPUT,
                         "its winner was chosen with fit-on: all, which leaks; run the study "
                         "without that, or fit the spectra directly");
    int p = find_problem(problems, settings->problem, err);
    if (p < 0)
        return false;
    if (method->ints[p] < 0 || method->ints[p] >= labels->size || count->ints[p] < 0
        || count->ints[p] >= counts->size)
        return error_set(err, ERROR_INPUT, "problem %s has no winner: its fits failed",
                         problems->texts[p]);
    int k = counts->ints[count->ints[p]];
    g_autoptr(GArray) own = overrides->sources ? counts_parse(overrides->sources, err) : NULL;
    if (overrides->sources && (!own || own->len > 1))
        return own && node_error(overrides->sources, err, "a model has one source count");
    g_autofree char *sources = g_strdup_printf("%d", own ? g_array_index(own, int, 0) : MAX(k, 1));
    g_autofree char *variant = variant_label_to_setting(labels->texts[method->ints[p]],
                                                        own ? g_array_index(own, int, 0) : k);
    g_autofree char *choices = variant_label_choices(labels->texts[method->ints[p]]);
    return recipe_freeze(settings, choices, overrides, err)
           && settings_set(settings, "sources", sources, err)
           && (overrides->methods || settings_set(settings, "methods", variant, err));
}

static Dataset *load_results(const char *folder, Error *err)
{
    g_autofree char *path = g_build_filename(folder, FOLDER_RESULTS, NULL);
    return dataset_load_summary(path, "results", err);
}

static Settings *winner_settings(const Dataset *results, const char *folder,
                                 const Settings *overrides, Error *err)
{
    g_autofree char *results_path = g_build_filename(folder, FOLDER_RESULTS, NULL);
    g_autofree char *job_path = g_build_filename(folder, FOLDER_JOB, NULL);
    g_autoptr(Settings) settings = settings_new(), job = settings_new(), none = settings_new();
    if (!settings_load(job, job_path, err))
        return NULL;
    /* The results say what was studied; the job file, which a later run may have replaced, only
     * where the spectra are. */
    g_autofree char *studied = import_job_of(results);
    if (!settings_parse(settings, studied, strlen(studied), results_path, err)
        || !steps_upgrade(settings, dataset_attribute(results, "format_version"), err))
        return NULL;
    /* Studies from before the setting ran in doubles. */
    if (!dataset_find(results, "method_single")
        && !settings_set(settings, "precision", "double", err))
        return NULL;
    settings_inherit(settings, job, "spectra");
    settings_inherit(settings, job, "samples");
    overrides = overrides ? overrides : none;
    settings_override(settings, overrides, GROUP_ALL);
    if (take_winner(results, overrides, settings, err))
        return g_steal_pointer(&settings);
    return error_wrap_null(err, "%s", results_path);
}

Settings *refit_settings(const char *folder, const Settings *overrides, Error *err)
{
    g_autoptr(Dataset) results = load_results(folder, err);
    return results ? winner_settings(results, folder, overrides, err) : NULL;
}

static GHashTable *input_hashes(const Dataset *file)
{
    GHashTable *hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) lines = g_strsplit(dataset_attribute(file, "input_sha256"), "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_hash_table_add(hashes, g_strndup(*line, strcspn(*line, " ")));
    return hashes;
}

static bool same_inputs(const Dataset *results, const Model *model)
{
    g_autoptr(GHashTable) studied = input_hashes(results), fitted = input_hashes(model->provenance);
    bool same = g_hash_table_size(studied) == g_hash_table_size(fitted);
    GHashTableIter each;
    g_hash_table_iter_init(&each, fitted);
    for (gpointer hash; same && g_hash_table_iter_next(&each, &hash, NULL);)
        same = g_hash_table_contains(studied, hash);
    return same;
}

static char *pipeline_text(const Settings *settings)
{
    return settings_to_yaml(settings, GROUP_PREPROCESS | GROUP_MODEL, WRITE_DEFAULTS);
}

/* Whether the overrides left the winner as it was. */
static bool is_the_winner(const Dataset *results, const char *folder, const Settings *fitted)
{
    Error unused;
    g_autoptr(Settings) problem = settings_new();
    settings_inherit(problem, fitted, "problem");
    g_autoptr(Settings) winner = winner_settings(results, folder, problem, &unused);
    g_autofree char *chosen = winner ? pipeline_text(winner) : NULL, *used = pipeline_text(fitted);
    return g_strcmp0(chosen, used) == 0;
}

bool refit_note_expected(const char *folder, const Settings *fitted, bool rereads,
                         spectrial_model *model, Error *err)
{
    g_autoptr(Dataset) results = load_results(folder, err);
    if (!results)
        return false;
    if (!same_inputs(results, model))
        return !rereads
               || error_set(err, ERROR_INPUT,
                            "%s: files of spectra or labels have been added, removed or changed "
                            "since this study, so its errors would not describe the model; run the "
                            "study again, or name the spectra to fit after the folder",
                            folder);
    if (!is_the_winner(results, folder, fitted))
        return true;
    /* refit_settings has found the group and the problem. */
    int p = find_problem(dataset_find(results, "problem"), fitted->problem, err);
    Reader statistics = {dataset_group(results, "statistics"), &(Error){0}};
    Estimate ber = ESTIMATE(read_interval(statistics, "selected_ber", "problem"), p);
    const char *validation = dataset_attribute(results, "validation");
    model->expected.ber = ber.value;
    model->expected.low = ber.low;
    model->expected.high = ber.high;
    dataset_set_attribute(model->provenance, "study_validation", validation);
    return true;
}
