/* Codes that tell equal items: each is the index of the first of its kind. The caller frees them.
 */
#pragma once

#include "core/base.h"

/** The key 0 gets -1. */
int *codes_of_keys(const uint64_t *keys, int n);
/** Each `a` is below n, and -1 gets -1. Each `b` is at least -1. */
int *codes_of_pairs(const int *a, const int *b, int n);
