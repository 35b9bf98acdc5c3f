/* Input that is several files: a header beside its data, or a folder. */
#pragma once

#include "core/cohort.h"
#include "io/source.h"

/** Files that are read as one. Owns its strings; starts zeroed. */
typedef struct {
    char *path;   /* stands for them all: the header of a pair, or the folder */
    char *header; /* the file that the reader is given; it may be missing */
    char *sample; /* a folder at or above `path` that holds one sample's spectra, or NULL */
} FileSet;

void file_set_free(FileSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileSet, file_set_free)

/** The base name without its extension, nor any .gz. The caller frees it. */
char *file_stem(const char *path);
/** Fills `set` if the path ends in either extension, the header's or the data's. */
bool file_set_of_pair(const char *path, const char *const extensions[2], FileSet *set);

/** The path of a file beside `path`, for the caller to free. A `name` such as ".ibd" is an
 * extension for the same stem, in any letter case; any other is the whole name. */
char *companion_path(const char *path, const char *name);
/** Opens that file. Errors name it. */
Source *companion_open(const char *path, const char *name, Error *err);
/** Adds the companion to the cohort's inputs. Call it once, after reading. */
MUST_USE bool companion_record(Source *companion, Cohort *cohort, Error *err);
