/* Base64, which is most of the bytes of an mzML file. */
#pragma once

#include <stddef.h>

#include "kernels/isa.h"

/** Decodes whole blocks in place until one holds anything but the 64 digits. Returns the characters
 * used, a multiple of four; those after them are untouched. */
KERNEL(size_t, base64_decode_run, (char *text, size_t size));
