/* Telling a text table's separator and decimal mark from its content. */
#pragma once

#include "formats/table/cell_table.h"

/** Judges by lines from all through the text, which a NUL follows. */
char dialect_separator(Bytes text);
/** Judges by the last rows that have decimals. Where all look like 1,234 and semicolons do not
 * hint at commas, it is a point, under which such cells are refused. */
char dialect_decimal(const CellTable *cells);
