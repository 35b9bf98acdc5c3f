/* What a task is, by name rather than position: its split, its random stream and its key. */
#include <string.h>

#include "classify/lda.h"
#include "core/text.h"
#include "settings/rows.h"
#include "study/tasks.h"

/* Raise it when the folds, the metrics or a keyed setting's default change. */
enum { OUTCOME_VERSION = 1 };

char *task_fold_name(const Study *study, const StudyTask *task)
{
    if (task->fold == WHOLE_PROBLEM)
        return g_strdup("whole");
    return folds_are_fixed(study) ? g_strconcat(label_names[study->validation->label], " ",
                                                study->fold_groups.names->pdata[task->fold], NULL)
                                  : g_strdup_printf("%d", task->fold);
}

Rng task_rng(const Study *study, const StudyTask *task)
{
    g_autofree char *fold = task_fold_name(study, task);
    bool one_fit = study->settings->fit_on == FIT_ON_ALL && task->fold != WHOLE_PROBLEM;
    return rng_named(
        study->settings->seed, "fit/%s/%d/%d/%s", task->configurations->variant->method->name,
        task->configurations[task->total - 1].count, task->repeat, one_fit ? "all" : fold);
}

void task_split(const Study *study, const StudyTask *task, int *train, int *test)
{
    const Design *design = &study->designs[task->problem];
    Population population = problem_population(design->problem);
    folds_split(&population, design_folds(study, design, task->repeat), task->fold, train, test);
}

bool task_keeps_sources(const Study *study, const StudyTask *task)
{
    if (task->configurations->variant->rotates)
        return false;
    if (task->fold == WHOLE_PROBLEM)
        return true;
    /* Centres have no order that a new centre would leave alone, so all of them count. */
    return task->repeat < STABILITY_REPEATS
           && (folds_are_fixed(study) || task->fold < STABILITY_FOLDS)
           && !(task->configurations->variant->method->traits & GRAM_SUFFICES);
}

const Digest *study_spectrum_digests(const Study *study)
{
    View spectra = study->cohort->intensity;
    for (ptrdiff_t j = study->digests->len; j < spectra.cols; j++) {
        Digest digest = digest_of(view_column(spectra, j), sizeof(double) * spectra.rows);
        g_array_append_val(study->digests, digest);
    }
    return (const Digest *)(void *)study->digests->data;
}

static Digest problem_digest(const Study *study, const Design *design, const Digest *spectra)
{
    const Problem *problem = design->problem;
    Hasher *hasher = hasher_new();
    if (design_set(design, 0)->cancels) /* format 1 lost such spectra to rounding */
        hasher_add_text(hasher, "cancels");
    for (int i = 0; i < problem->size; i++) {
        int codes[] = {problem->labels[i], problem->patients.codes[i],
                       design->sites.codes ? design->sites.codes[i] : -1};
        hasher_add(hasher, &spectra[problem->members[i]], sizeof(Digest));
        hasher_add(hasher, codes, sizeof codes);
        if (folds_are_fixed(study))
            hasher_add_text(hasher, cohort_label(problem->cohort, study->validation->label, i));
    }
    return hasher_finish(hasher);
}

/* The settings that task_key and problem_digest hold by position, as format 1 did. */
static const char *const FORMAT_1_KEYS[] = {"negatives", "projection",   "priors",    "shrinkage",
                                            "harmonise", "harmonise-by", "seed",      "fit-on",
                                            "folds",     "validation",   "precision", NULL};

/* All else that a variant's outcome depends on, by name. It is empty for a variant that format 1
 * knew, so its journals are still reused. */
static char *named_dependencies(const Study *study, const Variant *variant)
{
    GString *text = g_string_new(NULL);
    Pipeline pipeline = pipeline_of(variant->settings, variant->method);
    pipeline.stages[STAGE_LDA] = &stage_lda;
    unsigned groups = GROUP_MODEL | GROUP_STUDY | GROUP_RANDOM;
    /* The spectra's hashes cover the steps that the cohort had on loading. */
    for (int s = steps_on_loading(study->settings); s < STAGE_COUNT; s++) {
        const Stage *stage = pipeline.stages[s];
        bool new_step = stage && s < STEP_COUNT && !g_strv_contains(FORMAT_1_KEYS, stage->name);
        groups |= new_step ? GROUP_PREPROCESS : 0;
        if (new_step || (stage && s != STAGE_METHOD && stage->version > 1))
            g_string_append_printf(text, "%s %d\n", stage->name, stage->version);
    }
    for (const SettingRow *row = setting_rows; row->key; row++) {
        if (!(row->group & groups) || row->group & UNKEYED
            || g_strv_contains(FORMAT_1_KEYS, row->key))
            continue;
        g_autofree char *value = settings_changed_value(variant->settings, row->key);
        if (value)
            g_string_append_printf(text, "%s: %s\n", row->key, value);
    }
    if (groups & GROUP_PREPROCESS) {
        const Axis *axis = &study->cohort->axis;
        g_autofree char *values = digest_hex(digest_of(axis->values, sizeof(double) * axis->count));
        g_string_append(text, values);
        for (int b = 0; b < axis->block_count; b++)
            g_string_append_printf(text, " %td", axis->blocks[b].start);
    }
    if (variant->method->traits & STANDARDISES && variant->settings->scale >= 0)
        g_string_append(text, "scaled\n");
    if (variant->settings->shrinkage == SHRINKAGE_RIDGE)
        text_append_number(text, settings_number(variant->settings, "shrinkage"));
    g_string_append(text, variant->rotates ? "rotates\n" : "");
    g_string_append(text, variant->yardstick ? "yardstick\n" : "");
    g_string_append(text, folds_are_fixed(study) && study->folds > MOST_INNER_FOLDS + 1
                              ? "merged inner folds\n"
                              : "");
    return g_string_free(text, FALSE);
}

/* The folds follow from the problem, the seed and the repeat, so they need no hashing. */
static Digest task_key(const Study *study, const StudyTask *task, Digest problem,
                       char *const *named)
{
    enum { FORMAT_1_DIAGNOSTICS = 10 };
    const Variant *variant = task->configurations->variant;
    const Settings *settings = variant->settings;
    const Method *method = variant->method;
    bool whole = task->fold == WHOLE_PROBLEM;
    int numbers[] = {OUTCOME_VERSION,
                     FORMAT_1_DIAGNOSTICS,
                     G_BYTE_ORDER,
                     method->version,
                     variant->iterations,
                     method->traits & SIGNED ? -1 : settings->negatives,
                     settings->projection,
                     settings->priors,
                     settings->shrinkage,
                     settings->harmonise,
                     settings->seed,
                     whole ? -1 : settings->fit_on,
                     whole ? -1 : settings->folds,
                     task->repeat,
                     task_permutations(study, task)};
    g_autofree char *fold = task_fold_name(study, task);
    Hasher *hasher = hasher_new();
    hasher_add(hasher, &problem, sizeof problem);
    hasher_add(hasher, numbers, sizeof numbers);
    hasher_add(hasher, variant->options, sizeof variant->options);
    hasher_add_text(hasher, method->name);
    if (variant->precision == PRECISION_SINGLE) /* doubles keep the keys of older journals */
        hasher_add_text(hasher, "single");
    hasher_add_text(hasher, fold);
    if (task->quarters)
        hasher_add(hasher, &task->quarters, sizeof task->quarters);
    for (const Configuration *at = task->configurations; at < task->configurations + task->total;
         at++) {
        hasher_add(hasher, &at->count, sizeof(int));
        hasher_add(hasher, named[at->variant->index], strlen(named[at->variant->index]));
        if (at->variant == variant)
            continue;
        hasher_add_text(hasher, at->variant->method->name);
        hasher_add(hasher, at->variant->options, sizeof variant->options);
        hasher_add(hasher, (int[]){at->variant->method->version, at->variant->settings->shrinkage},
                   2 * sizeof(int));
    }
    return hasher_finish(hasher);
}

Digest *task_keys(const Study *study, const StudyTask *tasks, guint count)
{
    const Digest *spectra = study_spectrum_digests(study);
    g_autofree Digest *problems = g_new(Digest, study->problems->len);
    for (guint p = 0; p < study->problems->len; p++)
        problems[p] = problem_digest(study, &study->designs[p], spectra);
    g_auto(GStrv) named = g_new0(char *, study_all_variants(study) + 1);
    for (int v = 0; v < study_all_variants(study); v++)
        named[v] = named_dependencies(study, study_variant(study, v));
    Digest *keys = g_new(Digest, count);
    for (guint t = 0; t < count; t++)
        keys[t] = task_key(study, &tasks[t], problems[tasks[t].problem], named);
    return keys;
}

Digest *study_task_keys(const Study *study)
{
    return task_keys(study, study_task(study, 0), study->tasks->len);
}
