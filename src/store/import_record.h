/* How spectra were imported. Each spectrum keeps the settings that shaped it as its file was read,
 * as a job file in the text column IMPORT_COLUMN. Every saved file lists those jobs by centre. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"
#include "store/dataset.h"

#define IMPORT_COLUMN "\nimport" /* no heading is like it */

#define IMPORT_PLACE "its imports" /* starts the place of a setting that a record gave */

typedef struct {
    Settings *settings;
    char *job, *centre;
    int spectra;
} ImportRecord;

/** Adds to each spectrum's record the settings that `shapes` names, such as SHAPES_FIDS. */
MUST_USE bool import_record_add(Cohort *cohort, const Settings *settings, unsigned shapes,
                                Error *err);

/** A setting for FIDs or scans in which two spectra's records differ, or NULL. */
const char *import_jobs_differ(const char *a, const char *b);

/** Sets the attribute `imports`. `index`, if not NULL, gets each spectrum's place in that list. */
void import_records_write(Dataset *dataset, const Cohort *cohort, int32_t *index);
/** A saved file's `settings`, with what its format version did unasked. The caller frees it. */
char *import_job_of(const Dataset *dataset);
/** The ImportRecords of a saved file. A file without `imports` has one, from its `settings`. */
GArray *import_records_read(const Dataset *dataset, Error *err);

/** Completes the settings for new files of a centre, which may be NULL, from the records that
 * `shapes` names. Those of that centre count first, then those that fit what the user set. Returns
 * a key on which they still differ, or NULL. */
const char *import_records_apply(const GArray *records, const char *centre, unsigned shapes,
                                 Settings *settings);
