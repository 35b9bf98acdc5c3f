/* XLSX workbooks (ECMA-376). A worksheet becomes delimited text, so one table reader serves both.
 */
#pragma once

#include "io/source.h"

typedef struct Workbook Workbook;

/** It has at least one visible worksheet, and needs the source while it lasts. */
Workbook *workbook_open(Source *source, Error *err);
void workbook_free(Workbook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workbook, workbook_free)

/** Hidden sheets and charts are left out. */
const GPtrArray *workbook_sheet_names(const Workbook *book);
bool workbook_dates_from_1904(const Workbook *book);
/** Row n as line n, with tabs between the cells and text in quotes. The caller frees it. */
char *workbook_sheet_text(Workbook *book, guint sheet, Error *err);
