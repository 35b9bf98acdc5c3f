/* Several faults in one error, so that a file can be mended in one go. */
#pragma once

#include "core/error.h"

enum { FAULTS_SHOWN = 10, FAULTS_NAMES_SHOWN = 8 };

/** Starts zeroed. */
typedef struct {
    GString *lines;
    gint64 count;
} Faults;

void faults_add(Faults *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);
/** Adds "what: a, b and 3 more", unless there are no names. */
void faults_add_list(Faults *faults, const char *what, const GPtrArray *names);
/** Adds each line of an error after "path: ". */
void faults_add_error(Faults *faults, const char *path, const Error *cause);
/** Counts one more fault and returns true if it would not be shown, to save describing it. */
bool faults_overflow(Faults *faults);
/** True if there are none; otherwise an input error with a line for each. */
MUST_USE bool faults_none(const Faults *faults, Error *err);
void faults_free(Faults *faults);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Faults, faults_free)
