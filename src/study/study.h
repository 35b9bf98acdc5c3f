/* A study: its grid of tasks, running one, and gathering their outcomes. No MPI and no files. */
#pragma once

#include "core/cohort.h"
#include "methods/method.h"
#include "settings/settings.h"
#include "store/dataset.h"

typedef struct Study Study;

#define STUDY_LEAK_WARNING                                                                         \
    "LEAKY: with fit-on: all, held-out spectra took part in the decomposition, so these errors "   \
    "may be optimistic"

/** The cohort that a study or a model starts from: `given`, or if that is NULL the files that the
 * settings name, preprocessed. Tells its notes to the monitor. It never borrows. */
Cohort *study_cohort(const Settings *settings, const Cohort *given, const Monitor *monitor,
                     Error *err);

/** Checks the job against a study_cohort and lays out folds and tasks, the same on every rank.
 * Borrows both arguments. Warnings go to the monitor. */
Study *study_new(const Settings *settings, const Cohort *cohort, const Monitor *monitor,
                 Error *err);
void study_free(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_free)

/** The cohort by class and centre, the problems and the grid, as text for the caller to free. */
char *study_describe(const Study *study);

typedef struct {
    double cohort;  /* bytes held once per node */
    double process; /* by each rank: folds, tasks and Gram matrices */
    double thread;  /* by each compute thread at most */
    double results; /* by the master */
    /* A fit to a whole problem may need this much more than `thread`; so many tasks are such. */
    double whole_fit;
    int whole_fits;
} StudyMemory;

StudyMemory study_memory(const Study *study);

ptrdiff_t study_task_count(const Study *study);

typedef struct {
    int variant; /* of a method: one variant's costs share one calibration */
    int repeat;
    int sources;    /* the largest count that it fits */
    int iterations; /* 0 if the method does not iterate */
    double cost;    /* rough seconds */
    bool waits;     /* a factorisation that joined the default search, whose answer comes first */
} TaskInfo;

TaskInfo study_task_info(const Study *study, ptrdiff_t task);
/** One key per task: a hash of all that its outcome depends on. The caller frees the array. */
Digest *study_task_keys(const Study *study);

/** Appends the task's outcome to `outcome`; safe from many threads. A fit that breaks down is an
 * outcome like any other: only ERROR_STOPPED and ERROR_SYSTEM make it return false. A positive
 * `iterations` replaces the task's own, for calibration. Unless it is NULL or empty, `made` is the
 * task's fit from study_tasks_fit, and is taken. */
MUST_USE bool study_task_run(const Study *study, ptrdiff_t task, int iterations, Fit *made,
                             const Monitor *monitor, GByteArray *outcome, Error *err);

/** So many fits share their passes at most. More would save little, and each holds its own state.
 */
enum { MOST_SHARING = 3 };

/** The task of the same fold and the next count, if the two gain from sharing passes; else -1. */
ptrdiff_t study_task_companion(const Study *study, ptrdiff_t task);
/** Makes the empty `fits` of a task and its companions together. On failure they stay empty. */
MUST_USE bool study_tasks_fit(const Study *study, const ptrdiff_t *tasks, int count,
                              const Monitor *monitor, Fit *fits, Error *err);

/** A problem's spectra after those of the job's own steps that learn nothing. `columns` gets the
 * column of each of the cohort's samples that is in the problem. */
MUST_USE bool study_problem_spectra(const Study *study, int problem, View *spectra, int *columns,
                                    Error *err);

/** The contents of results.nc, filled as outcomes arrive in any order. Borrows the study. */
typedef struct Results Results;

Results *results_new(const Study *study, Error *err);
/** Refuses bytes that cannot be this task's outcome. They need no alignment. */
MUST_USE bool results_record(Results *results, ptrdiff_t task, const void *outcome, size_t size,
                             Error *err);
/** Once every task is recorded. The results still own the dataset. */
Dataset *results_finish(Results *results, Error *err);
/** What has been recorded so far, without the figures. */
Dataset *results_so_far(Results *results);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)
