/* The inside of a Study, for this folder and its tests. */
#pragma once

#include "design/problems.h"
#include "design/validation.h"
#include "pipeline/pipeline.h"
#include "study/study.h"

/** The sources of this many repeats and folds are kept, to measure their stability. */
enum { STABILITY_REPEATS = 2, STABILITY_FOLDS = 5 };
/** Of a pipeline that `rotates`, only so many sources are saved. */
enum { LEADING_SOURCES = 8 };
/** So many of a fit's first sources have their share in the LDA saved. */
enum { WEIGHED_SOURCES = 12 };
/** Beyond this many, fixed folds are merged for the inner cross-validation. */
enum { MOST_INNER_FOLDS = 20 };
/** The `fold` of a fit to a whole problem. */
enum { WHOLE_PROBLEM = -2 };

typedef enum {
#define CELL_NUMBER(id, name, meaning) id,
#include "study/cell_numbers.def"
#undef CELL_NUMBER
    CELL_NUMBER_COUNT
} CellNumber;

/** A problem's part of the grid. */
typedef struct {
    const Problem *problem;
    int *class_index; /* per class of the problem: its place in Study.classes */
    Factor sites;     /* with harmonisation */
    int *fold_of;     /* repeats by spectra, or one row of fixed folds; -1 if never held out */
    int fold_count;   /* that hold spectra */
    int least_training;
    GPtrArray *counts; /* per variant: a GArray of int */
    GPtrArray *groups; /* per task of a fold: a GArray of Configuration */
    GArray *sets;      /* SpectrumSet, per recipe; the first is for the job's own steps */
} Design;

typedef struct {
    int problem, repeat, fold;
    int total;
    const Configuration *configurations; /* one of the design's groups */
    int quarters; /* of the training patients, for the learning curve; 0 for all */
} StudyTask;

struct Study {
    const Settings *settings;
    Cohort *cohort; /* borrows the intensities, and adds the study's notes */
    GPtrArray *problems;
    GArray *variants, *yardsticks;
    const Variant *harmonised; /* the first that harmonises, or NULL */
    Design *designs;
    GPtrArray *classes; /* of all problems, sorted */
    GArray *counts;     /* of all problems and variants */
    Label site_label;   /* LABEL_COUNT without harmonisation */
    const Validation *validation;
    Factor fold_groups; /* of the validation's label, if it has one */
    int repeats, folds;
    GArray *tasks;
    GArray *digests; /* empty until study_spectrum_digests is called */
};

/** Lays out one problem's folds and source counts. */
MUST_USE bool design_init(const Study *study, const Problem *problem, Design *design, Error *err);
void design_clear(Design *design);

static inline const Variant *study_variant(const Study *study, int variant)
{
    int own = (int)study->variants->len;
    return variant < own ? &g_array_index(study->variants, Variant, variant)
                         : &g_array_index(study->yardsticks, Variant, variant - own);
}

/** With the yardstick's, which come last. */
static inline int study_all_variants(const Study *study)
{
    return (int)(study->variants->len + study->yardsticks->len);
}

static inline SpectrumSet *design_set(const Design *design, int recipe)
{
    return &g_array_index(design->sets, SpectrumSet, recipe);
}

static inline const StudyTask *study_task(const Study *study, ptrdiff_t task)
{
    return &g_array_index(study->tasks, StudyTask, task);
}

static inline bool folds_are_fixed(const Study *study)
{
    return study->validation->label != LABEL_COUNT;
}

static inline const int *design_folds(const Study *study, const Design *design, int repeat)
{
    return design->fold_of
           + (folds_are_fixed(study) ? 0 : (ptrdiff_t)repeat * design->problem->size);
}

/** With fixed folds, a deterministic method's first repeat stands for all. */
static inline bool variant_repeats_alike(const Study *study, const Variant *variant)
{
    return folds_are_fixed(study) && variant->method->traits & DETERMINISTIC;
}

static inline int task_permutations(const Study *study, const StudyTask *task)
{
    return task->repeat == 0 && task->fold != WHOLE_PROBLEM ? study->settings->permutations : 0;
}

/** Whether the task's outcome includes its sources. */
bool task_keeps_sources(const Study *study, const StudyTask *task);
/** Names the fold in a way that other centres do not change. The caller frees it. */
char *task_fold_name(const Study *study, const StudyTask *task);
/** The stream that the task's fit draws from. */
Rng task_rng(const Study *study, const StudyTask *task);
/** The task's training and test labels, -1 elsewhere; a whole problem has no test side. */
void task_split(const Study *study, const StudyTask *task, int *train, int *test);

/** The labels of the spectra that the task's decomposition learns from. */
static inline const int *task_fitted(const Study *study, const StudyTask *task, const int *train)
{
    return study->settings->fit_on == FIT_ON_ALL ? study->designs[task->problem].problem->labels
                                                 : train;
}

/** For the task's first configuration, on the set of its recipe, which may not be prepared yet. */
static inline Request task_request(const Study *study, const StudyTask *task,
                                   const Monitor *monitor)
{
    const Design *design = &study->designs[task->problem];
    return (Request){task->configurations,
                     1,
                     design_set(design, task->configurations->variant->recipe_index),
                     (int)design->problem->classes->len,
                     task_rng(study, task),
                     .monitor = monitor};
}

bool variant_shares_passes(const Design *design, const Variant *variant);

/** The keys of any tasks, as study_task_keys. */
Digest *task_keys(const Study *study, const StudyTask *tasks, guint count);

/** A hash of each spectrum. The first call computes them, so only one thread may call. */
const Digest *study_spectrum_digests(const Study *study);
/** What results.nc will take in memory. */
double results_bytes(const Study *study);
