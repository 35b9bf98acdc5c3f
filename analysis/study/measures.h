/* The metrics that methods and source counts are compared on. */
#pragma once

#include "analysis/results/saved_study.h"
#include "analysis/stats/parametric.h"

enum { ALL_CLASSES = -1 };

typedef struct {
    const Variable *values;      /* by cell, and perhaps by class */
    const Variable *fold_values; /* for the corrected t; NULL for a training metric */
    int class_index;
} Measure;

/** An array of Measure, test BER first. Adds the coordinate `measure`. */
GArray *measures_define(const SavedStudy *study, Error *err);

/** Adds `observation`: each measure's mean over the folds and repeats, for a decomposition at one
 * count. Where it has several pipelines, each fold picks one. */
const Variable *measures_observe(const SavedStudy *study, const GArray *measures);

/** How many values the corrected t gets: one per split, or per fold if the folds are fixed. */
ptrdiff_t measure_unit_count(const SavedStudy *study);
/** What one of them is. */
const char *measure_unit_name(const SavedStudy *study);
/** Those values at the configurations that select_inner chose; NaN where there is none. */
void measure_units(const SavedStudy *study, Measure measure, int problem, const int *choices,
                   double *values);
/** The corrected t of `a` minus `b`, over the units that both have. */
CorrectedT compare_units(const SavedStudy *study, int problem, const double *a, const double *b);
