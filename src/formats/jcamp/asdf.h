/* The (X++(Y..Y)) table of JCAMP-DX, in plain numbers or in the ASCII squeezed difference form. */
#pragma once

#include "formats/jcamp/records.h"

/** Writes exactly `count` y values, unscaled, with NaN for a missing one. Sets `doubtful` if a
 * check value after the last of them is wrong, as some writers leave it. */
MUST_USE bool asdf_decode(const Record *table, double *y, ptrdiff_t count, bool *doubtful,
                          Error *err);
