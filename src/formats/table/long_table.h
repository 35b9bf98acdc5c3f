/* Tables with a row for each point of each spectrum, as Raman maps and tidy data frames have. */
#pragma once

#include "formats/table/layout.h"

/** Refuses a long table, which would otherwise pass for spectra of a few points. */
MUST_USE bool long_table_refuse(const CellTable *cells, const Layout *layout, const Heads *across,
                                Error *err);
