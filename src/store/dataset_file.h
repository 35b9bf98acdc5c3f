/* Saving a dataset in two steps, so that what is known first is written while the rest is worked
 * out. The file has a temporary name until it is finished. */
#pragma once

#include "store/dataset.h"

typedef struct DatasetFile DatasetFile;

/** Borrows the dataset. The variables that it has now, outside its groups, must not change. */
DatasetFile *dataset_file_new(const Dataset *dataset, const char *path);
/** Optional: writes those variables, while another thread may add to the dataset. */
MUST_USE bool dataset_file_start(DatasetFile *file, Error *err);
/** Writes all else, and puts the file in place. */
MUST_USE bool dataset_file_finish(DatasetFile *file, Error *err);
/** Discards an unfinished file. */
void dataset_file_free(DatasetFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DatasetFile, dataset_file_free)
