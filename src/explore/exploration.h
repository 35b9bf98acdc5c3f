/* An exploration of a whole cohort: its grid of tasks. No MPI and no files. */
#pragma once

#include "explore/orders.h"
#include "pipeline/variants.h"

/** The cohort under one method and count, a column per spectrum. */
typedef struct {
    Matrix features; /* for a supervised method, each from the fit that held the spectrum out */
    Matrix aligned;  /* those, with every fold's axes turned to match; otherwise empty */
    double diagnostics[DIAGNOSTIC_COUNT];
} Embedding;

/** One fit, and the counts that it serves. The first task has no variant: it is about the spectra
 * themselves. */
typedef struct {
    const Variant *variant;
    int method;        /* the variant's index */
    const int *counts; /* ascending */
    int count_total;
    double cost;           /* rough seconds */
    Embedding *embeddings; /* one per count, if embed_early has found them */
    char *failure;         /* or why it could not */
} ExploreTask;

/** What tasks share, each part made by the first thread to need it. */
typedef struct {
    GMutex gram_lock;
    Matrix gram;
    SeparationDesign *designs[2]; /* over all pairs; over those within a fold */
} ExploreCache;

typedef struct {
    const Settings *settings;
    const Cohort *cohort;
    GArray *variants;  /* Variant, each with its counts */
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
    return task->variant && task->variant->method->traits & trait;
}
