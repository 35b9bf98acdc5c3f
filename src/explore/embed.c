#include "explore/embed.h"

#include <lapacke.h>
#include <string.h>

#include "linalg/dense.h"
#include "linalg/distributed.h"
#include "pipeline/pipeline.h"

/* Beyond this many spectra, or with few points, a method does better on its own. */
enum { MOST_SHARED_GRAM = 4096 };

void embeddings_free(Embedding *embeddings, int count)
{
    for (int i = 0; embeddings && i < count; i++) {
        matrix_free(&embeddings[i].features);
        matrix_free(&embeddings[i].aligned);
    }
    g_free(embeddings);
}

bool shared_gram(const Exploration *exploration, View *gram, Error *err)
{
    ExploreCache *cache = exploration->cache;
    View spectra = exploration->cohort->intensity;

    *gram = (View){0};
    if (spectra.cols > MIN(MOST_SHARED_GRAM, 2 * spectra.rows))
        return true;
    g_mutex_lock(&cache->gram_lock);
    bool ok = cache->gram.data || dense_gram(spectra, &cache->gram, err);

    *gram = view_of(&cache->gram);
    g_mutex_unlock(&cache->gram_lock);
    return ok;
}

static Embedding *project(const Pipeline *pipeline, const Selection *all, const ExploreTask *task,
                          Error *err)
{
    g_autofree Matrix *features = g_new0(Matrix, task->count_total);
    Embedding *embeddings = g_new0(Embedding, task->count_total);
    bool ok = pipeline_features(pipeline, all, task->counts, task->count_total, features, err);

    for (int i = 0; i < task->count_total; i++) {
        embeddings[i].features = features[i];
        memcpy(embeddings[i].diagnostics,
               matrix_column(&pipeline->fit.diagnostics, task->counts[i] - 1),
               sizeof embeddings[i].diagnostics);
    }
    if (!ok)
        embeddings_free(embeddings, task->count_total);
    return ok ? embeddings : NULL;
}

/** Fits to the spectra outside `fold` (to all, if it is negative), and projects every spectrum. */
static Embedding *fit_and_project(const Exploration *exploration, const ExploreTask *task, int fold,
                                  const Distribution *distribution, const Monitor *monitor,
                                  Error *err)
{
    int n = cohort_size(exploration->cohort), sources = task->counts[task->count_total - 1];
    PipelineRequest request = {
        .settings = exploration->settings,
        .variant = task->variant,
        .sources = sources,
        .rng = rng_named(exploration->settings->seed, "explore/%s/%d/%d", task->variant->label,
                         task_has(task, NESTED_IN_K) ? 0 : sources, fold),
        .lends_spectra = true,
        .distribution = distribution,
        .monitor = monitor,
    };
    Selection all = {.spectra = exploration->cohort->intensity,
                     .labels = exploration->classes.codes,
                     .class_count = exploration->classes.count,
                     .sites = exploration->sites.codes,
                     .site_count = exploration->sites.count,
                     .count = n};
    g_autofree int *members = g_new0(int, n);
    g_auto(Pipeline) pipeline = {0};

    if (!distribution && pipeline_can_share_gram(exploration->settings, task->variant->method)
        && !shared_gram(exploration, &all.gram, err))
        return NULL;
    Selection training = all;

    if (fold >= 0) {
        training.members = members;
        training.count = 0;
        for (int i = 0; i < n; i++)
            if (exploration->folds[i] >= 0 && exploration->folds[i] != fold)
                members[training.count++] = i;
    }
    return pipeline_fit(&request, &training, &pipeline, err) ? project(&pipeline, &all, task, err)
                                                             : NULL;
}

/** Turns `moving` as near to `fixed` as a rotation or reflection can (Procrustes). */
static bool align(View fixed, Matrix *moving, Error *err)
{
    int k = (int)fixed.rows;
    g_auto(Matrix) cross = {0}, left = {0}, right = {0}, turn = {0}, turned = {0};
    g_autofree double *values = g_new0(double, 2 * (size_t)k);

    if (!dense_product(fixed, AS_IS, view_of(moving), TRANSPOSED, &cross, err)
        || !matrix_alloc(&left, k, k, err) || !matrix_alloc(&right, k, k, err))
        return false;
    if (LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'A', 'A', k, k, cross.data, k, values, left.data, k,
                       right.data, k, values + k))
        return error_set(err, ERROR_NUMERIC, "the folds' coordinates cannot be aligned");
    if (!dense_product(view_of(&left), AS_IS, view_of(&right), AS_IS, &turn, err)
        || !dense_product(view_of(&turn), AS_IS, view_of(moving), AS_IS, &turned, err))
        return false;
    matrix_assign(moving, view_of(&turned));
    return true;
}

static void take_fold(const Exploration *exploration, int fold, View from, Matrix *to)
{
    for (int i = 0; i < from.cols; i++)
        if (exploration->folds[i] == fold)
            memcpy(matrix_column(to, i), view_column(from, i), from.rows * sizeof(double));
}

/* Every fold's fit has axes of its own. They are turned to match the first fold's, so that one
 * figure can show them all; that changes no cosine within a fold. */
static bool add_fold(const Exploration *exploration, const ExploreTask *task, int fold,
                     const Embedding *first, Embedding *held_out, const Monitor *monitor,
                     Error *err)
{
    Embedding *own = fit_and_project(exploration, task, fold, NULL, monitor, err);
    bool ok = own != NULL;

    for (int i = 0; ok && i < task->count_total; i++) {
        take_fold(exploration, fold, view_of(&own[i].features), &held_out[i].features);
        ok = align(view_of(&first[i].features), &own[i].features, err);
        take_fold(exploration, fold, view_of(&own[i].features), &held_out[i].aligned);
    }
    embeddings_free(own, task->count_total);
    return ok;
}

static Embedding *embed_held_out(const Exploration *exploration, const ExploreTask *task,
                                 const Monitor *monitor, Error *err)
{
    Embedding *first = fit_and_project(exploration, task, 0, NULL, monitor, err);
    Embedding *held_out = g_new0(Embedding, task->count_total);
    bool ok = first != NULL;

    for (int i = 0; ok && i < task->count_total; i++) {
        memcpy(held_out[i].diagnostics, first[i].diagnostics, sizeof first[i].diagnostics);
        ok = matrix_copy(view_of(&first[i].features), &held_out[i].features, err)
             && matrix_copy(view_of(&first[i].features), &held_out[i].aligned, err);
    }
    for (int fold = 1; ok && fold < exploration->fold_count; fold++)
        ok = add_fold(exploration, task, fold, first, held_out, monitor, err);
    embeddings_free(first, task->count_total);
    if (!ok)
        embeddings_free(held_out, task->count_total);
    return ok ? held_out : NULL;
}

Embedding *embed(const Exploration *exploration, const ExploreTask *task, const Monitor *monitor,
                 Error *err)
{
    return task_has(task, SUPERVISED) ? embed_held_out(exploration, task, monitor, err)
                                      : fit_and_project(exploration, task, -1, NULL, monitor, err);
}

bool embed_early(Exploration *exploration, const Distribution *distribution, const Monitor *monitor,
                 Error *err)
{
    for (guint t = 0; distribution && t < exploration->tasks->len; t++) {
        ExploreTask *task = exploration_task(exploration, t);

        if (!task_has(task, DISTRIBUTES))
            continue;
        task->embeddings = fit_and_project(exploration, task, -1, distribution, monitor, err);
        if (distributed_finish(distribution, task->embeddings != NULL, err))
            continue;
        if (!is_failed_fit(err))
            return false;
        task->failure = g_strdup(err->message);
    }
    return true;
}
