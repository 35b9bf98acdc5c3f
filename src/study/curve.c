#include "study/curve.h"

#include <string.h>

#include "pipeline/classify.h"
#include "pipeline/rotation.h"
#include "study/curve_fits.h"

/* Only the first repeats are used. */
enum { CURVE_REPEATS = 4, SITE_REPEATS = 2 };

/* Given folds ask the user's own question, and other fixed folds leave their label out already. */
LeftOut left_out_at(const Study *study, int problem, int step)
{
    int kind = (step - CURVE_STEPS) / SITE_GROUPS;
    if (step < CURVE_STEPS || study->validation->given
        || study->validation->label == site_kinds[kind])
        return (LeftOut){0};
    return (LeftOut){site_kinds[kind], (step - CURVE_STEPS) % SITE_GROUPS,
                     study->designs[problem].problem->site_groups[kind]};
}

bool curve_has_step(const Study *study, int problem, int split, int step)
{
    const Design *design = &study->designs[problem];
    int repeat = split / study->folds;
    if (step < CURVE_STEPS)
        return study->settings->learning_curve && repeat < CURVE_REPEATS;
    LeftOut out = left_out_at(study, problem, step);
    for (int i = 0; out.group_of && repeat < SITE_REPEATS && i < design->problem->size; i++)
        if (is_left_out(out, i) && design_folds(study, design, repeat)[i] == split % study->folds)
            return true;
    return false;
}

ptrdiff_t curve_fit_number(const Study *study, int problem, int split, int configuration, int step)
{
    ptrdiff_t configurations = (ptrdiff_t)study->variants->len * study->counts->len;
    ptrdiff_t place = (ptrdiff_t)problem * study->repeats * study->folds + split;
    return (place * configurations + configuration) * ALL_STEPS + step;
}

StudyTask curve_task(const Study *study, ptrdiff_t fit, Configuration *configuration)
{
    ptrdiff_t counts = study->counts->len, variants = study->variants->len;
    ptrdiff_t cell = fit / ALL_STEPS, place = cell / counts / variants;
    *configuration =
        (Configuration){.variant = study_variant(study, (int)(cell / counts % variants)),
                        .count = g_array_index(study->counts, int, cell % counts)};
    return (StudyTask){.problem = (int)(place / study->folds / study->repeats),
                       .repeat = (int)(place / study->folds % study->repeats),
                       .fold = (int)(place % study->folds),
                       .total = 1,
                       .configurations = configuration,
                       .quarters = MIN(LEAST_QUARTERS + (int)(fit % ALL_STEPS), QUARTERS)};
}

Digest *curve_keys(const Study *study, const ptrdiff_t *fits, guint count)
{
    g_autofree Configuration *configurations = g_new(Configuration, count);
    g_autofree StudyTask *tasks = g_new(StudyTask, count);
    for (guint i = 0; i < count; i++)
        tasks[i] = curve_task(study, fits[i], &configurations[i]);
    Digest *keys = task_keys(study, tasks, count);
    for (guint i = 0; i < count; i++) {
        LeftOut out = left_out_at(study, tasks[i].problem, (int)(fits[i] % ALL_STEPS));
        if (!out.group_of)
            continue;
        Hasher *hasher = hasher_new();
        hasher_add(hasher, &keys[i], sizeof keys[i]);
        hasher_add(hasher, &out.group, sizeof out.group);
        hasher_add(hasher, out.group_of,
                   sizeof(int) * study->designs[tasks[i].problem].problem->size);
        keys[i] = hasher_finish(hasher);
    }
    return keys;
}

/* Whole patients are dropped, class by class, and the half is a part of the three quarters. A class
 * that would vanish keeps its patients. */
static void thin_training(const Study *study, const StudyTask *task, LeftOut out, int *train)
{
    Population training = problem_population(study->designs[task->problem].problem);
    g_autofree int *labels = g_memdup2(train, sizeof(int) * training.count);
    g_autofree int *quarter = g_new(int, training.count), *unused = g_new0(int, training.count);
    g_autofree char *fold = task_fold_name(study, task);
    Rng rng = rng_named(study->settings->seed, "curve/%d/%s", task->repeat, fold);
    training.labels = labels;
    folds_deal(&training, QUARTERS, &rng, quarter);
    for (int i = 0; i < training.count; i++)
        train[i] = quarter[i] < task->quarters && !is_left_out(out, i) ? train[i] : -1;
    folds_restore_classes(&training, train, unused);
}

static bool score(Request request, const int *fitted, const int *train, Matrix *scores, Error *err)
{
    g_auto(Decomposition) decomposition = {0};
    g_auto(Downdate) shared = {0};
    g_auto(Lda) lda = {0};
    return decompose(&request, fitted, &decomposition, err)
           && classify(&request, &decomposition, 0, train, &shared, &lda, scores, err);
}

/* Fewer spectra may not support the chosen count, which is then halved until they do. */
static bool train_and_score(const Study *study, const StudyTask *task, const int *train,
                            const Monitor *monitor, Matrix *scores, Error *err)
{
    Configuration configuration = *task->configurations;
    const Variant *variant = configuration.variant;
    const int *fitted = task_fitted(study, task, train);
    Request request = task_request(study, task, monitor);
    request.configurations = &configuration;
    g_auto(SpectrumSet) rotated = {0};
    /* One configuration repays a rotation only where that shortens the spectra a lot. */
    bool rotates = variant->rotates && request.set->spectra.rows / 4 > request.set->size;
    if (!spectrum_set_prepare(request.set, variant->settings, err)
        || (rotates && !rotate(&request, fitted, &rotated, err)))
        return false;
    request.set = rotates ? &rotated : request.set;
    while (!score(request, fitted, train, scores, err)) {
        if (!error_is_failed_fit(err) || configuration.count < 2)
            return false;
        configuration.count /= 2;
    }
    return true;
}

static void append_int(GByteArray *outcome, int value)
{
    g_byte_array_append(outcome, (const guint8 *)&value, sizeof value);
}

bool curve_fit_run(const Study *study, ptrdiff_t fit, const Monitor *monitor, GByteArray *outcome,
                   Error *err)
{
    Configuration configuration;
    StudyTask task = curve_task(study, fit, &configuration);
    int n = study->designs[task.problem].problem->size;
    g_autofree int *train = g_new(int, n), *test = g_new(int, n);
    g_auto(Matrix) scores = {0};
    task_split(study, &task, train, test);
    thin_training(study, &task, left_out_at(study, task.problem, (int)(fit % ALL_STEPS)), train);
    g_byte_array_append(outcome, (const guint8 *)CURVE_MARK, sizeof CURVE_MARK);
    append_int(outcome, folds_count_labelled(train, n));
    if (!train_and_score(study, &task, train, monitor, &scores, err))
        return error_is_failed_fit(err);
    g_autofree int *winners = scores_winners(view_of(&scores));
    for (int i = 0; i < n; i++)
        if (test[i] >= 0)
            append_int(outcome, winners[i]);
    return true;
}

bool curve_is_outcome(const void *bytes, size_t size)
{
    return size > sizeof CURVE_MARK && (size - sizeof CURVE_MARK) % sizeof(int) == 0
           && memcmp(bytes, CURVE_MARK, sizeof CURVE_MARK) == 0;
}
