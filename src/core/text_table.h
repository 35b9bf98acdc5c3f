/* A table for the terminal, filled cell by cell. Numbers ignore the locale; NaN is a dash. */
#pragma once

#include <glib.h>

typedef struct TextTable TextTable;

/** `headings` has a bar between columns: "method|BER". */
TextTable *text_table_new(const char *headings);
/** One more column; call it before the first row. */
void text_table_add_heading(TextTable *table, const char *heading);
void text_table_add(TextTable *table, const char *text);
/** `format` is one conversion of a double, such as "%.3f". */
void text_table_number(TextTable *table, const char *format, double value);
/** "value [low, high]", or the value alone if it has no interval. */
void text_table_interval(TextTable *table, const char *format, double value, double low,
                         double high);
/** Appends the table to `out`, and frees it. */
void text_table_finish(TextTable *table, GString *out);
