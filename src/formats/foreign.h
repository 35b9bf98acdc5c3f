/* Formats that are not read, but known well enough to name their usual converter. */
#pragma once

#include "io/source.h"

/** Refuses a file of such a format by name. Call it where no reader knows the content. */
MUST_USE bool foreign_refuse(const Source *source, Error *err);
