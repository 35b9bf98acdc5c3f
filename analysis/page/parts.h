/* A page's files on disk. A hidden list beside the page records which of them are ours. */
#pragma once

#include "core/error.h"

/** Writes a file whole or not at all; if `durable`, it is on the disk on return. */
MUST_USE bool parts_write_file(const char *path, const GString *text, bool durable, Error *err);

/** When a file was last written, in UTC and a format of g_date_time_format. The caller frees it. */
char *file_date(const char *path, const char *format);
/** Renames NAME.EXT to NAME.TAG.EXT, with a number after the tag if that exists, and says so. */
MUST_USE bool file_set_aside(const char *path, const char *tag, const Monitor *monitor, Error *err);

typedef struct {
    const char *kind, *path;
    bool is_ours; /* the page now at `path`; it vouches for the files in the way if the list is lost
                   */
    const GString *html;
    GHashTable *parts;      /* relative path to GString */
    const char *inputs;     /* holds the SHA-256 of each file that must stay where it is */
    const Monitor *monitor; /* is told of each file that is set aside */
} PageFiles;

/** Writes the page and its parts, and removes the other parts of the last page of this kind. One
 * that the user has edited is set aside. Refuses to replace a file that no such page wrote. */
MUST_USE bool parts_replace(const PageFiles *files, Error *err);
