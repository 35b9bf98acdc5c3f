/* A NetCDF file in memory: named dimensions, variables, attributes and groups. Cohorts, results
 * and models all pass through it, so only this module calls NetCDF. */
#pragma once

#include "core/error.h"
#include "store/variable.h"

typedef struct {
    char *name;
    ptrdiff_t length;
} Dimension;

typedef struct Dataset {
    char *name; /* of a group */
    const struct Dataset *parent;
    GPtrArray *dimensions, *variables, *groups;
    GPtrArray *attributes; /* name, value, name, value... */
    bool summary;          /* its ragged variables are left unset on loading */
} Dataset;

/** The layout of every kind of file. A reader refuses a higher one. */
enum { DATASET_FORMAT_VERSION = 2 };

/** `kind` is "cohort", "results", "explore" or "model"; NULL sets no attributes. */
Dataset *dataset_new(const char *kind);
void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

/** A new, empty group, replacing any of that name. It sees its parent's dimensions. */
Dataset *dataset_add_group(Dataset *parent, const char *name);
const Dataset *dataset_group(const Dataset *parent, const char *name);

void dataset_add_dimension(Dataset *dataset, const char *name, ptrdiff_t length);
/** NULL if neither this group nor a parent has it. */
const Dimension *dataset_dimension(const Dataset *dataset, const char *name);
/** 0 if there is no such dimension. */
ptrdiff_t dataset_length(const Dataset *dataset, const char *dimension);

/** A variable full of its fill value. `dimensions` are names with spaces between, "" for a scalar;
 * NULL `units` means "1". Memory for large ones should be checked with dataset_can_hold. */
Variable *dataset_add(Dataset *dataset, const char *name, ValueType type, const char *dimensions,
                      const char *long_name, const char *units);
/** The same with its values unset; NULL if there is too little memory. */
Variable *dataset_reserve(Dataset *dataset, const char *name, ValueType type,
                          const char *dimensions, const char *long_name, const char *units);
/** The same over the caller's doubles, which must last until the dataset is freed. */
Variable *dataset_borrow(Dataset *dataset, const char *name, const double *values,
                         const char *dimensions, const char *long_name, const char *units);
/** A dimension and the variable of the same name that labels it. */
void dataset_add_text_coordinate(Dataset *dataset, const char *name, const char *const *labels,
                                 ptrdiff_t count, const char *long_name);
/** The same for integers; NULL `labels` count from 0. */
void dataset_add_int_coordinate(Dataset *dataset, const char *name, const int *labels,
                                ptrdiff_t count, const char *long_name);
/** Refuses a dataset of `bytes` that the process could not allocate. */
MUST_USE bool dataset_can_hold(double bytes, Error *err);

/** NULL if there is none. */
Variable *dataset_find(const Dataset *dataset, const char *name);
/** The variable, if it has this type and these dimensions; else NULL and an error. Code that reads
 * a loaded file takes every variable this way, so that a foreign file cannot mislead it. */
const Variable *dataset_need(const Dataset *dataset, const char *name, ValueType type,
                             const char *dimensions, Error *err);

void dataset_set_attribute(Dataset *dataset, const char *name, const char *value);
/** "" if there is none. */
const char *dataset_attribute(const Dataset *dataset, const char *name);
bool dataset_is_simulated(const Dataset *dataset);
/** Copies the attributes that `dataset` lacks. */
void dataset_inherit_attributes(Dataset *dataset, const Dataset *from);
void variable_set_attribute(Variable *variable, const char *name, const char *value);
const char *variable_attribute(const Variable *variable, const char *name);

/** Writes NetCDF-4 under a temporary name, syncs it and renames it into place. */
MUST_USE bool dataset_save(const Dataset *dataset, const char *path, Error *err);
/** Reads a whole file. Refuses one of another kind (unless `kind` is NULL) or a newer format. */
Dataset *dataset_load(const char *path, const char *kind, Error *err);
/** The same without the values of its ragged variables, which are most of a large study. */
Dataset *dataset_load_summary(const char *path, const char *kind, Error *err);
/** As dataset_load, into an empty dataset. Errors do not name the file. */
MUST_USE bool dataset_read(const char *path, const char *kind, Dataset *dataset, Error *err);

/** Refuses a path at which NetCDF cannot write. */
MUST_USE bool dataset_check_path(const char *path, Error *err);
/** Also refuses a path that holds anything but an earlier file of this kind. */
MUST_USE bool dataset_may_replace(const char *path, const char *kind, Error *err);
