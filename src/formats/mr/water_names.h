/* How scanners and converters name a water reference. */
#pragma once

#include <stdbool.h>

/** Whether the name has a word such as "ref", or the extension .H2O. */
bool water_reference_is_named(const char *path);
/** The file beside `path` that is named as its water reference, or NULL. The caller frees it. */
char *water_reference_of(const char *path);
