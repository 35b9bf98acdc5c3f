/* Tables of named features, and the exports of MZmine, XCMS and MS-DIAL. */
#pragma once

#include "formats/table/layout.h"

/** Lays out a table whose header has columns that describe peaks, such as m/z and retention time,
 * with the samples in the columns. False, with the layout untouched, for any other table. */
bool features_find_peak_table(const CellTable *cells, const Settings *settings, Layout *layout);
/** Where no axis values head the points, makes features of the headings over numbers. */
void features_choose(const CellTable *cells, const Settings *settings, Layout *layout);
/** Gives the cohort's points their names, and their m/z where the table or Galaxy's
 * variableMetadata file beside `path` has them. */
MUST_USE bool features_name(const CellTable *cells, const Layout *layout, const char *path,
                            const Settings *settings, Cohort *cohort, Error *err);
