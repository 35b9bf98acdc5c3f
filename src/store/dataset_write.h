/* A Dataset to an open NetCDF-4 file. */
#pragma once

#include <sys/types.h>

#include "store/dataset.h"

/** Adds the variables from number `first` on, the dimensions that the file lacks, the attributes
 * and the groups. Returns a NetCDF status. */
int dataset_write(int file, const Dataset *dataset, guint first);
/** At least the room that those take. */
off_t dataset_file_bytes(const Dataset *dataset, guint first);
