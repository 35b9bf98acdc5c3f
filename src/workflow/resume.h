/* The master's account of which tasks are finished, in the journal and in the results. */
#pragma once

#include "explore/explore_file.h"
#include "parallel/schedule.h"
#include "store/folder.h"

/** The tasks of a study, or else of an exploration. */
typedef struct {
    Study *study;
    Exploration *exploration;
    Dataset *explored; /* the master's explore.nc */
} Workload;

static inline ptrdiff_t workload_count(Workload work)
{
    return work.exploration ? work.exploration->tasks->len : study_task_count(work.study);
}

static inline TaskInfo workload_info(Workload work, ptrdiff_t task)
{
    return work.study ? study_task_info(work.study, task)
                      : (TaskInfo){.cost = exploration_task_cost(work.exploration, task)};
}

typedef struct Resume Resume;

/** Fills in every task that the folder's journal already holds. Borrows its arguments. */
Resume *resume_open(Workload work, const Folder *folder, const Monitor *monitor, Error *err);
/** A study's, from a journal that a run may be writing. Nothing can be recorded in it. */
Resume *resume_read(Study *study, const char *journal_path, Error *err);
void resume_close(Resume *resume);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resume, resume_close)

ptrdiff_t resume_finished(const Resume *resume);
bool resume_has(const Resume *resume, ptrdiff_t task);
/** The tasks still to be computed, for the caller to free. */
TaskCost *resume_missing(const Resume *resume, ptrdiff_t *count);

MUST_USE bool resume_record(Resume *resume, ptrdiff_t task, const void *outcome, size_t size,
                            Error *err);
/** The journal's outcome of a fit of the learning curve, borrowed; NULL if it had none. */
GBytes *resume_find_curve(const Resume *resume, const Digest *key);
MUST_USE bool resume_save_curve(Resume *resume, const Digest *key, const void *outcome, size_t size,
                                Error *err);
/** Call it often: keeps the journal synced, and checks that the folder is still this run's. */
MUST_USE bool resume_tick(Resume *resume, Error *err);
MUST_USE bool resume_sync(Resume *resume, Error *err);
/** The results once every task is finished, borrowed. */
Dataset *resume_results(Resume *resume, Error *err);
/** A study's at any time, with the missing tasks outside the grid. */
Dataset *resume_results_so_far(Resume *resume);
