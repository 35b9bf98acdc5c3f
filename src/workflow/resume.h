/* The master's account of a study: which tasks are finished, in the journal and in the results. */
#pragma once

#include "parallel/schedule.h"
#include "store/folder.h"
#include "study/study.h"

typedef struct Resume Resume;

/** Fills in every task that the folder's journal already holds. Borrows the study and folder. */
Resume *resume_open(const Study *study, const Folder *folder, const Monitor *monitor, Error *err);
/** The same from a journal that a run may be writing. Nothing can be recorded in it. */
Resume *resume_read(const Study *study, const char *journal_path, Error *err);
void resume_close(Resume *resume);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Resume, resume_close)

ptrdiff_t resume_finished(const Resume *resume);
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
/** The results of a finished study, which `resume` still owns. */
Dataset *resume_results(Resume *resume, Error *err);
/** The same at any time, with the missing tasks outside the grid. */
Dataset *resume_results_so_far(Resume *resume);
