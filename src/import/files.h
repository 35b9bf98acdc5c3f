/* From the paths, folders and patterns that the user gave to a list of files. */
#pragma once

#include "settings/settings.h"

enum { FILES_MAX_DEPTH = 16, FILES_MAX_COUNT = 1000000 };

/** The files of `spectra`, each once, in the order given and within a folder in natural order.
 * The sample sheet, hidden files and documents in a folder are passed over; the documents are added
 * to `ignored`. Files that are read together appear as their FileSet's path. The caller frees the
 * array. */
GPtrArray *files_list(const Settings *settings, GPtrArray *ignored, Error *err);
/** A name for each path: its stem, with as many folders and extensions as tell it from the rest. */
GPtrArray *files_short_names(const GPtrArray *paths);
