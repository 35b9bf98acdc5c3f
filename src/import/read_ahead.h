/* Reading a folder's many small files side by side. A large file brings its own threads. */
#pragma once

#include "import/part.h"

/** One Part for each path, freed with the array. Those with a cohort have been read. The others,
 * faulty ones included, are the caller's to read, so that faults come in the files' order.
 * `stated` is NULL, or has each Part's `stated`. */
GArray *read_ahead(const GPtrArray *paths, const GPtrArray *names, const GPtrArray *stated,
                   const Settings *settings, const Monitor *monitor);
