/* What a task finds at one source count, and its bytes in a journal or a message. */
#pragma once

#include "measures/metrics.h"
#include "methods/method.h"

typedef enum {
#define CELL_NUMBER(id, name, meaning) id,
#include "study/cell_numbers.def"
#undef CELL_NUMBER
    CELL_NUMBER_COUNT
} CellNumber;

/** The parts of an outcome. Each is an array; one that does not apply is empty. */
typedef enum {
    PART_FAILURE,       /* char: the cause, and then nothing else is present */
    PART_NUMBERS,       /* double, by CellNumber */
    PART_DIAGNOSTICS,   /* double, by Diagnostic */
    PART_TRAIN_METRICS, /* ClassMetrics */
    PART_TEST_METRICS,
    PART_PREDICTED,    /* int, per test spectrum */
    PART_LOG_ODDS,     /* double, classes by test spectra */
    PART_PERMUTED,     /* double, per permutation: this fold's part of the pooled BER */
    PART_SOURCES,      /* float, points by sources */
    PART_COEFFICIENTS, /* float, sources by spectra; whole problems only */
    PART_PLANE,        /* float, 2 by spectra; whole problems only */
    PART_COUNT
} OutcomePart;

typedef struct {
    void *parts[PART_COUNT];
    size_t sizes[PART_COUNT]; /* in bytes */
} Outcome;

/** Gives the part `size` zeroed bytes, and returns them. */
void *outcome_reserve(Outcome *outcome, OutcomePart part, size_t size);
void outcome_put_floats(Outcome *outcome, OutcomePart part, View values);
/** Replaces whatever the outcome held by the cause of a failure. */
void outcome_fail(Outcome *outcome, const char *cause);
void outcome_append(const Outcome *outcome, GByteArray *bytes);
/** Reads the next outcome and moves past it. False if the bytes end too soon. */
MUST_USE bool outcome_read(const uint8_t **bytes, size_t *size, Outcome *outcome);
void outcome_free(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_free)
