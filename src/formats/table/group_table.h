/* A table with one column of numbers per group, under a row of names. */
#pragma once

#include "core/matrix.h"
#include "settings/settings.h"

typedef struct {
    GPtrArray *names;
    Matrix values; /* one column per group; NaN for a blank */
} GroupTable;

/** Columns of words, and a first column with no heading, label the rows and are left out. */
MUST_USE bool group_table_read(const char *path, const Settings *settings, const Monitor *monitor,
                               GroupTable *table, Error *err);
void group_table_free(GroupTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupTable, group_table_free)
