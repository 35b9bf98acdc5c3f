/* A checksum after the end of an HDF5 file. HDF5 has none on values or on its heap of strings, and
 * crashes on a damaged heap. It ignores bytes beyond its own end, and cuts them off when editing.
 */
#pragma once

#include "core/error.h"

MUST_USE bool seal_append(const char *path, Error *err);
/** False for a file that never had a seal, or whose editor cut it off. */
bool seal_is_broken(const char *bytes, size_t size);
