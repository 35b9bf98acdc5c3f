/* What a table's numbers show of the way its spectra lie. */
#pragma once

#include "formats/table/cell_table.h"

typedef enum { PROFILE_UNKNOWN, PROFILE_IN_ROWS, PROFILE_IN_COLUMNS } ProfileWay;

/** Judges the cells below row `top` and right of column `left`. Noise and small tables show
 * nothing. */
ProfileWay profile_way(const CellTable *cells, int top, int left);
