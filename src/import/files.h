/* From the paths, folders and patterns that the user gave to a list of files. */
#pragma once

#include "settings/settings.h"

enum { FILES_MAX_DEPTH = 16, FILES_MAX_COUNT = 1000000 };

/** The files of `spectra`, each once, in the order given and within a folder in natural order.
 * The sample sheet, hidden files and documents in a folder are passed over; the documents are added
 * to `ignored`. Files that are read together appear as their FileSet's path. The caller frees the
 * array. */
GPtrArray *files_list(const Settings *settings, GPtrArray *ignored, Error *err);
/** A name for each path: its stem, with as many folders and extensions as tell it from the rest.
 * That of a spot or experiment starts with its sample folder's. */
GPtrArray *files_short_names(const GPtrArray *paths);
/** The end of the path below its sample folder, such as "/0_A1/1/1SLin"; or "" without one. The
 * caller frees it. */
char *files_below_sample(const char *path);
/** What a sample sheet may call an input, the most exact first. `name` is its short name, and
 * `sample` the start of that which names its sample folder, or NULL. */
GPtrArray *files_aliases(const char *path, const char *name, const char *sample);
