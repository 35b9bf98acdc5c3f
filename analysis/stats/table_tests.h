/* The tests on a user's own table of named groups. */
#pragma once

#include "analysis/stats/group_tests.h"
#include "core/error.h"

enum { TABLE_MOST_GROUPS = 200 };

/** Borrows the names and values. */
typedef struct {
    int count;
    const char *const *names;
    Group *groups;
    GroupTests tests;
    double *mann_whitney_holm, *wilcoxon_holm; /* per pair */
} TableTests;

/** The arguments are those of spectrial_test_groups. */
MUST_USE bool table_tests(size_t count, const char *const *names, const double *const *values,
                          const size_t *sizes, TableTests *table, Error *err);
void table_tests_free(TableTests *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableTests, table_tests_free)

/* The caller frees either text. */
char *table_tests_json(const TableTests *table);
char *table_tests_text(const TableTests *table);
