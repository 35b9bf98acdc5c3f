/* HDF5 crashes or loops on some damaged files, so a v7.3 MAT-file is first tried in a child. */
#pragma once

#include <stdbool.h>

/** False if listing the variables or loading the small ones kills the child; true if there can be
 * no child. Hold the HDF5 lock. */
bool mat_probe_survives(const char *path, double file_bytes);
