/* A level 5 MAT-file (v5 to v7), inflated and checked. matio trusts the sizes that a file declares,
 * and reads a damaged or truncated one as if nothing were wrong. */
#pragma once

#include <matio.h>

#include "io/source.h"

enum { MAT_MAX_DEPTH = 16, MAT_HEADER_BYTES = 128 };

/** Returns the descriptor of a file in memory that holds the same variables uncompressed, or -1.
 * Objects, which include strings and tables, are left out, and the name and the class of each
 * are added to `objects`. */
int mat_image_open(Bytes file, GPtrArray *objects, Error *err);
/** What a variable declares, without overflow; 0 for NULL. */
double mat_count_elements(const matvar_t *value);
