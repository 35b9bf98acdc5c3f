/* The inside of Results: results.nc's variables (docs/results.md), by handle. */
#pragma once

#include "measures/metrics.h"
#include "store/results_shape.h"
#include "study/outcome.h"
#include "study/tasks.h"

typedef enum { SIDE_TRAIN, SIDE_TEST, SIDE_POOLED, SIDE_COUNT } Side;

typedef struct {
    Variable *accuracy, *auc, *auc_low, *auc_high;
} ClassVariables;

/** A place in the grid; `count` indexes Study.counts. */
typedef struct {
    int problem, variant, count, repeat, fold;
} Cell;

#define AT_CONFIGURATION(variable, cell) AT(variable, (cell).problem, (cell).variant, (cell).count)

/** A configuration's values, to be written. */
static inline void *results_part(Variable *variable, Cell cell)
{
    return variable_values_to_set(variable, AT_CONFIGURATION(variable, cell));
}

/** A fold's sources, waiting for those of the whole problem. */
typedef struct {
    Cell cell;
    float *values;
} FoldSources;

struct Results {
    const Study *study;
    Dataset *dataset;
    Variable *failed, *numbers[CELL_NUMBER_COUNT + DIAGNOSTIC_COUNT];
    ClassVariables by_class[SIDE_COUNT];
    Variable *predicted, *posterior, *pooled_ber, *permuted_ber;
    Variable *source, *coefficient, *leading, *plane, *shares; /* NULL where no variant has them */
    Variable *scores;
    Variable *yardstick, *yardstick_ridge;
    GHashTable *repeats;  /* those that still lack folds, by their place in pooled_ber */
    GArray *fold_sources; /* FoldSources */
    GHashTable *failures; /* causes */
};

/** Stores one side's metrics of a problem's classes from `offset` on. */
void results_put_classes(Results *results, Side side, ptrdiff_t offset, const Design *design,
                         const ClassMetrics *metrics);

/** Stores a fold's predictions, and pools its repeat if that is now complete. */
void results_add_predictions(Results *results, Cell cell, Outcome outcome);
void results_repeat_free(gpointer item);

/** Class means, example spectra and, with harmonisation, separation before and after. */
MUST_USE bool results_add_cohort_figures(Results *results, Error *err);
/** `source_stability`. */
void results_add_stability(Results *results);
