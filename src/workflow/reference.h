/* The settings and methods as text, for help, the manual and other languages. */
#pragma once

#include "spectrial.h"

typedef enum { REFERENCE_SETTINGS, REFERENCE_METHODS } ReferenceList;

/** NULL past the last. */
const spectrial_setting *reference_row(ReferenceList list, size_t index);
