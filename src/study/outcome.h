/* What a task finds, as bytes for a journal or a message: a run of parts, each tagged by its name.
 * A reader takes the parts that it knows, so a new one voids no journal. */
#pragma once

#include <stdint.h>

#include "core/matrix.h"

/** Borrows its bytes, which are aligned for doubles. */
typedef struct {
    const void *bytes; /* NULL for a part that is absent */
    size_t size;
} Outcome;

/** A task's outcome is one part of this name per configuration, whose bytes are parts in turn. */
#define PART_CELL "cell"
/** A text with the cause; the cell then has no other part. */
#define PART_FAILURE "failure"

void outcome_add(GByteArray *outcome, const char *name, const void *values, size_t size);
/** NaN adds nothing. */
void outcome_add_number(GByteArray *outcome, const char *name, double value);
/** An empty matrix adds nothing. */
void outcome_add_floats(GByteArray *outcome, const char *name, View values);
/** Each under its name in stage/diagnostics.def. */
void outcome_add_diagnostics(GByteArray *outcome, const double *diagnostics);
/** Adds `cell` to a task's outcome and empties it. With a `failure`, adds that in its place. */
void outcome_add_cell(GByteArray *outcome, GByteArray *cell, const char *failure);

/** Moves past the next part of this name, and returns it. */
Outcome outcome_take(Outcome *rest, const char *name);

static inline Outcome outcome_part(Outcome outcome, const char *name)
{
    return outcome_take(&outcome, name);
}

/** NaN if it is absent. */
double outcome_number(Outcome outcome, const char *name);

/** An aligned copy of a task's bytes, in the present layout if they come from format version 1. */
GByteArray *outcome_copy(const void *bytes, size_t size);
