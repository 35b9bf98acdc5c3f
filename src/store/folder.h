/* An output folder, held by one run at a time. */
#pragma once

#include "core/error.h"

#define FOLDER_RESULTS "results.nc"
#define FOLDER_EXPLORATION "explore.nc"
#define FOLDER_JOURNAL "spectrial.journal"
#define FOLDER_EXPLORATION_JOURNAL "spectrial.explore.journal"
#define FOLDER_JOB "job.yaml"
#define FOLDER_PROGRESS "spectrial.progress.yaml"
#define FOLDER_LOCK "spectrial.lock"

typedef enum { FOR_STUDY, FOR_EXPLORATION } FolderUse;

typedef struct Folder Folder;

/** Creates the folder if need be, locks it and proves it writable. Refuses one that is in use, or
 * in which this use would replace files that it did not write. */
Folder *folder_open(const char *path, FolderUse use, const Monitor *monitor, Error *err);
/** Unlocks it. */
void folder_close(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_close)

/** The path of a file in the folder, for the caller to free. */
char *folder_file(const Folder *folder, const char *name);
/** The name of the journal for this use of it. */
const char *folder_journal(const Folder *folder);
/** Whether a run or `submit` gives this name to something in its folder. */
bool folder_is_output_name(const char *name);
/** Fails if the folder has been deleted, or taken over while this run was suspended. */
MUST_USE bool folder_still_held(const Folder *folder, Error *err);
MUST_USE bool folder_save_text(const Folder *folder, const char *name, const char *text,
                               Error *err);
/** Replaces FOLDER_JOB with these settings. */
MUST_USE bool folder_save_job(const Folder *folder, const char *yaml, Error *err);
