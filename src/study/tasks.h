/* The inside of a Study, for this folder and its tests. */
#pragma once

#include "design/problems.h"
#include "pipeline/pipeline.h"
#include "study/study.h"

/** The sources of this many repeats and folds are kept, to measure their stability. */
enum { STABILITY_REPEATS = 2, STABILITY_FOLDS = 5 };
/** The `fold` of a fit to a whole problem. */
enum { WHOLE_PROBLEM = -1 };

/** A problem's part of the grid. */
typedef struct {
    const Problem *problem;
    int *class_index; /* per class of the problem: its place in Study.classes */
    Factor sites;     /* with harmonisation */
    int *fold_of;     /* repeats by spectra; one row under leave-centre-out */
    int fold_count;   /* that hold spectra */
    int least_training;
    GPtrArray *counts; /* per variant: a GArray of int */
    /* Per column of the cohort: */
    int *column_sites, *column_rows;
    /* Computed on first use: */
    GMutex gram_lock;
    Matrix gram;
} Design;

typedef struct {
    int problem, variant, repeat, fold;
    int first_count, count_total; /* a stretch of the design's counts for this variant */
} StudyTask;

struct Study {
    const Settings *settings;
    Cohort *cohort; /* borrows the intensities, and adds the study's notes */
    GPtrArray *problems;
    GArray *variants;
    Design *designs;
    GPtrArray *classes; /* of all problems, sorted */
    GArray *counts;     /* of all problems and variants */
    Label site_label;   /* LABEL_COUNT without harmonisation */
    bool by_centre;
    Factor centres;
    int repeats, folds;
    GArray *tasks;
};

/** Lays out one problem's folds and source counts. */
MUST_USE bool design_init(const Study *study, const Problem *problem, Design *design, Error *err);
void design_clear(Design *design);

static inline const Variant *study_variant(const Study *study, int variant)
{
    return &g_array_index(study->variants, Variant, variant);
}

static inline const StudyTask *study_task(const Study *study, ptrdiff_t task)
{
    return &g_array_index(study->tasks, StudyTask, task);
}

static inline const int *task_counts(const Study *study, const StudyTask *task)
{
    const GArray *counts = study->designs[task->problem].counts->pdata[task->variant];
    return &g_array_index(counts, int, task->first_count);
}

static inline const int *design_folds(const Study *study, const Design *design, int repeat)
{
    return design->fold_of + (study->by_centre ? 0 : (ptrdiff_t)repeat * design->problem->size);
}

/** With fixed folds, a deterministic method's first repeat stands for all. */
static inline bool variant_repeats_alike(const Study *study, int variant)
{
    return study->by_centre && study_variant(study, variant)->method->traits & DETERMINISTIC;
}

static inline int task_permutations(const Study *study, const StudyTask *task)
{
    return task->repeat == 0 && task->fold != WHOLE_PROBLEM ? study->settings->permutations : 0;
}

/** Whether the problem's fits of this variant share one Gram matrix. */
bool design_shares_gram(const Study *study, const Design *design, int variant);
/** Whether the task's outcome includes its sources. */
bool task_keeps_sources(const Study *study, const StudyTask *task);
/** Names the fold in a way that other centres do not change. The caller frees it. */
char *task_fold_name(const Study *study, const StudyTask *task);
/** The stream that the task's fit draws from. */
Rng task_rng(const Study *study, const StudyTask *task);
/** The task's training and test labels, -1 elsewhere; a whole problem has no test side. */
void task_split(const Study *study, const StudyTask *task, int *train, int *test);

/** A hash of each spectrum. The caller frees the array. */
Digest *study_spectrum_digests(const Study *study);
/** What results.nc will take in memory. */
double results_bytes(const Study *study);
