/* Reading a dataset that may be damaged or foreign. A missing or misshapen variable is NULL and
 * records the first error; reading NULL, or out of bounds, gives the fill value. So a report is
 * composed without checks at every step, and saved only if nothing went wrong. */
#pragma once

#include "analysis/page/table.h"
#include "store/dataset.h"

typedef struct {
    const Dataset *dataset;
    Error *fault; /* its code stays SPECTRIAL_OK while all is well */
} Reader;

const Variable *read_needed(Reader reader, const char *name, ValueType type,
                            const char *dimensions);
/** NULL without an error if the dataset has no variable of that name. */
const Variable *read_optional(Reader reader, const char *name, ValueType type,
                              const char *dimensions);

static inline const Variable *read_reals(Reader reader, const char *name, const char *dimensions)
{
    return read_needed(reader, name, TYPE_DOUBLE, dimensions);
}

/** NAME, NAME_low and NAME_high. */
typedef struct {
    const Variable *value, *low, *high;
} Interval;

Interval read_interval(Reader reader, const char *name, const char *dimensions);
/** The same without checks, for a dataset that this process made. */
Interval interval_of(const Dataset *dataset, const char *name);

/** Indices, one per dimension. */
typedef struct {
    ptrdiff_t index[DATASET_MAX_RANK];
} Place;

#define PLACE(...) ((Place){{__VA_ARGS__}})

/** Any numeric element; NaN for fill. */
double variable_number(const Variable *variable, Place place);
/** An integer element; -1 for fill. */
int variable_index(const Variable *variable, Place place);
const char *variable_text(const Variable *variable, Place place);
Estimate interval_estimate(Interval interval, Place place);
/** Copies `count` elements along `dimension`, from `place` on. */
void variable_slice(const Variable *variable, Place place, int dimension, ptrdiff_t count,
                    double *out);

#define NUMBER(variable, ...) variable_number(variable, PLACE(__VA_ARGS__))
#define INDEX(variable, ...) variable_index(variable, PLACE(__VA_ARGS__))
#define TEXT(variable, ...) variable_text(variable, PLACE(__VA_ARGS__))
#define ESTIMATE(interval, ...) interval_estimate(interval, PLACE(__VA_ARGS__))

/** The length of a dimension of the variable; 0 for NULL. */
static inline int variable_length(const Variable *variable, int dimension)
{
    return variable ? (int)MIN(variable->shape[dimension], G_MAXINT) : 0;
}

typedef struct {
    double sum;
    ptrdiff_t count;
} Total;

/** Adds up what is not fill over the dimensions `first` to `last`, the others being at `place`. */
Total total_over(const Variable *variable, Place place, int first, int last);
/** The mean of the same; NaN if all is fill. */
double mean_over(const Variable *variable, Place place, int first, int last);
Estimate mean_estimate_over(Interval interval, Place place, int first, int last);
