/* Tidying and checking a cohort's labels. A blank label is "". */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

/** Of the columns that are no known labels, so many are kept to look for patients in. */
enum { MOST_SPARE_COLUMNS = 64 };

/** Takes the values as one of the cohort's labels, unless all are blank. */
void labels_take(Cohort *cohort, Label label, GPtrArray *values);
/** Replaces one value, first making the label, all blank, if the cohort lacks it. */
void labels_set(Cohort *cohort, Label label, int sample, const char *value);
/** Adds a note whose detail lists the items, unless there are none. */
void labels_note_list(Cohort *cohort, const GPtrArray *items, const char *text);
bool labels_have_note(const Cohort *cohort, const char *text);
/** Records that a reader found the name that `class-column` or its kin gives. */
void labels_note_named(Cohort *cohort, Label label, const char *name);
/** Refuses such a setting if no reader found its name. */
MUST_USE bool labels_check_named(const Cohort *cohort, const Settings *settings, Error *err);
/** Refuses blank and repeated ids. */
MUST_USE bool labels_check_ids(const Cohort *cohort, Error *err);
/** Refuses blank patients. */
MUST_USE bool labels_check_patients(const Cohort *cohort, Error *err);
/** Gives names that differ only in letter case or spaces their commonest spelling, with a note. */
void labels_unify_spellings(Cohort *cohort);
