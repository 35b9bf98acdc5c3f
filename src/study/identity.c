/* What a task is, by name rather than position: its split, its random stream and its key. */
#include <string.h>

#include "study/tasks.h"

/* Raise it when the folds, the LDA, the metrics or the layout of an outcome change. */
enum { OUTCOME_VERSION = 1 };

char *task_fold_name(const Study *study, const StudyTask *task)
{
    if (task->fold == WHOLE_PROBLEM)
        return g_strdup("whole");
    return study->by_centre ? g_strconcat("centre ", study->centres.names->pdata[task->fold], NULL)
                            : g_strdup_printf("%d", task->fold);
}

Rng task_rng(const Study *study, const StudyTask *task)
{
    g_autofree char *fold = task_fold_name(study, task);
    bool one_fit = study->settings->fit_on == FIT_ON_ALL && task->fold != WHOLE_PROBLEM;
    return rng_named(
        study->settings->seed, "fit/%s/%d/%d/%s", study_variant(study, task->variant)->method->name,
        task_counts(study, task)[task->count_total - 1], task->repeat, one_fit ? "all" : fold);
}

void task_split(const Study *study, const StudyTask *task, int *train, int *test)
{
    const Design *design = &study->designs[task->problem];
    Population population = problem_population(design->problem);
    folds_split(&population, design_folds(study, design, task->repeat), task->fold, train, test);
}

bool task_keeps_sources(const Study *study, const StudyTask *task)
{
    if (task->fold == WHOLE_PROBLEM)
        return true;
    /* Centres have no order that a new centre would leave alone, so all of them count. */
    return task->repeat < STABILITY_REPEATS && (study->by_centre || task->fold < STABILITY_FOLDS)
           && !(study_variant(study, task->variant)->method->traits & GRAM_SUFFICES);
}

Digest *study_spectrum_digests(const Study *study)
{
    View spectra = study->cohort->intensity;
    Digest *digests = g_new(Digest, spectra.cols);
    for (ptrdiff_t j = 0; j < spectra.cols; j++)
        digests[j] = digest_of(view_column(spectra, j), sizeof(double) * spectra.rows);
    return digests;
}

static Digest problem_digest(const Study *study, const Design *design, const Digest *spectra)
{
    const Problem *problem = design->problem;
    Hasher *hasher = hasher_new();
    for (int i = 0; i < problem->size; i++) {
        int codes[] = {problem->labels[i], problem->patients.codes[i],
                       design->sites.codes ? design->sites.codes[i] : -1};
        hasher_add(hasher, &spectra[problem->members[i]], sizeof(Digest));
        hasher_add(hasher, codes, sizeof codes);
        if (study->by_centre)
            hasher_add_text(hasher, cohort_label(problem->cohort, LABEL_CENTRE, i));
    }
    return hasher_finish(hasher);
}

/* The folds follow from the problem, the seed and the repeat, so they need no hashing. */
static Digest task_key(const Study *study, const StudyTask *task, Digest problem)
{
    const Settings *settings = study->settings;
    const Variant *variant = study_variant(study, task->variant);
    const Method *method = variant->method;
    bool whole = task->fold == WHOLE_PROBLEM;
    int numbers[] = {OUTCOME_VERSION,
                     DIAGNOSTIC_COUNT,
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
    hasher_add(hasher, task_counts(study, task), sizeof(int) * task->count_total);
    return hasher_finish(hasher);
}

Digest *study_task_keys(const Study *study)
{
    g_autofree Digest *spectra = study_spectrum_digests(study);
    g_autofree Digest *problems = g_new(Digest, study->problems->len);
    for (guint p = 0; p < study->problems->len; p++)
        problems[p] = problem_digest(study, &study->designs[p], spectra);
    Digest *keys = g_new(Digest, study->tasks->len);
    for (guint t = 0; t < study->tasks->len; t++)
        keys[t] = task_key(study, study_task(study, t), problems[study_task(study, t)->problem]);
    return keys;
}
