/* An exploration of a whole cohort: its grid of tasks. No MPI and no files. */
#pragma once

#include "explore/orders.h"
#include "pipeline/pipeline.h"

/** One fit, and the configurations that it serves. The first task has none: it is about the spectra
 * themselves. */
typedef struct {
    const Configuration *configurations;
    int total;
    double cost;         /* rough seconds */
    Decomposition early; /* if the ranks have fitted it together */
} ExploreTask;

/** What tasks share, each part made by the first thread to need it. */
typedef struct {
    SpectrumSet set;
    SeparationDesign *designs[2]; /* over all pairs; over those within a fold */
} ExploreCache;

typedef struct {
    const Settings *settings;
    const Cohort *cohort;
    GArray *variants;  /* Variant */
    GPtrArray *groups; /* per task after the first: a GArray of Configuration */
    GArray *tasks;     /* ExploreTask */
    Label batch_label; /* LABEL_ID if there is none */
    Factor classes, patients, batches, sites;
    int *folds; /* per sample, if there are classes; -1 for a blank one */
    int fold_count;
    SimilarityMeasure measure;
    Orders orders;
    ExploreCache *cache;
} Exploration;

/** Checks the job against a study_cohort, the same on every rank. Borrows both. */
Exploration *exploration_new(const Settings *settings, const Cohort *cohort, const Monitor *monitor,
                             Error *err);
void exploration_free(Exploration *exploration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exploration, exploration_free)

static inline ExploreTask *exploration_task(const Exploration *exploration, ptrdiff_t task)
{
    return &g_array_index(exploration->tasks, ExploreTask, task);
}

static inline bool task_has(const ExploreTask *task, Trait trait)
{
    return task->total && task->configurations->variant->method->traits & trait;
}
