/* What every entry point owes to a caller who may pass anything. */
#pragma once

#include "import/resample.h"

/** `err`, or if the caller wants none, one that lasts to the end of the block. */
#define ERROR_OR_SPARE(err) ((err) ? (err) : &(Error){0})
/** False, with an error that names the argument, if it is NULL. */
#define GIVEN(argument, err)                                                                       \
    ((argument) || error_set(err, ERROR_INPUT, "the argument `" #argument "` is NULL"))
/** The same on every rank of a team, of which only the master needs the argument. */
#define MASTER_GIVES(team, argument, err)                                                          \
    team_agree(team, !team_is_master(team) || GIVEN(argument, err), err)

/** Call it before touching files. NetCDF stops HDF5 from printing only on the first thread that
 * uses it, though it probes for attributes that are absent on any. */
void caller_hush_hdf5(void);

/** The preprocessed cohort of a study or a fit: `given`, or if that is NULL what is read. */
Cohort *caller_cohort(const Settings *settings, const Cohort *given, const Monitor *monitor,
                      Error *err);
