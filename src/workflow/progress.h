/* The record of an unfinished study, FOLDER_PROGRESS. It is a job file, whose first line is a
 * comment that says how far the study is. A run removes it when the report is written. */
#pragma once

#include "store/folder.h"

typedef struct {
    size_t done, total; /* tasks */
    double share;       /* of the whole study's estimated cost */
    long seconds_left;  /* negative if unknown */
    long job;           /* Slurm's id, or 0 */
} Progress;

/** False if the folder has no such record. */
bool progress_read(const char *folder, Progress *progress);

typedef struct ProgressFile ProgressFile;

/** Starts the record. It only informs, so a failure to write it does not end the run. */
ProgressFile *progress_open(const Folder *folder, const char *job, const Monitor *callers);
/** Keeps the record current, and passes progress and requests to stop on to the caller's monitor.
 */
const Monitor *progress_monitor(const ProgressFile *file);
/** Removes the record if the study is `finished`. Harmless for NULL. */
void progress_close(ProgressFile *file, bool finished);
