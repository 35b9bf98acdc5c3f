#include "analysis/stats/table_tests.h"

#include <math.h>
#include <string.h>

/* Squares, and ratios of squares, must neither overflow nor vanish. */
#define LARGEST 1e70
#define SMALLEST 1e-70

static bool check_name(const char *const *names, size_t g, Error *err)
{
    if (!names[g] || !g_utf8_validate(names[g], -1, NULL))
        return error_set(err, ERROR_INPUT, "group %zu needs a name in UTF-8", g + 1);
    for (size_t other = 0; other < g; other++)
        if (strcmp(names[other], names[g]) == 0)
            return error_set(err, ERROR_INPUT, "two groups are named '%s'", names[g]);
    return true;
}

static bool check_values(const char *name, const double *values, size_t size, Error *err)
{
    double largest = NAN;

    if (size > G_MAXINT / 2)
        return error_set(err, ERROR_INPUT, "group %s has more than %d values", name, G_MAXINT / 2);
    for (size_t i = 0; values && i < size; i++) {
        if (fabs(values[i]) > LARGEST)
            return error_set(err, ERROR_INPUT, "group %s: value %zu is beyond 1e70", name, i + 1);
        if (!(fabs(values[i]) <= largest) && !isnan(values[i]))
            largest = fabs(values[i]);
    }
    if (isnan(largest))
        return error_set(err, ERROR_INPUT, "group %s has no values", name);
    if (largest > 0 && largest < SMALLEST)
        return error_set(err, ERROR_INPUT, "group %s: every value is below 1e-70; rescale them",
                         name);
    return true;
}

static void adjust_pairs(TableTests *table)
{
    ptrdiff_t pairs = table->tests.pair_count;

    table->mann_whitney_holm = g_new0(double, pairs + 1);
    table->wilcoxon_holm = g_new0(double, pairs + 1);
    for (ptrdiff_t i = 0; i < pairs; i++) {
        table->mann_whitney_holm[i] = table->tests.pairs[i].mann_whitney.p;
        table->wilcoxon_holm[i] = table->tests.pairs[i].wilcoxon.p;
    }
    holm_adjust(table->mann_whitney_holm, pairs);
    holm_adjust(table->wilcoxon_holm, pairs);
}

bool table_tests(size_t count, const char *const *names, const double *const *values,
                 const size_t *sizes, TableTests *table, Error *err)
{
    if (count < 1 || count > TABLE_MOST_GROUPS)
        return error_set(err, ERROR_INPUT, "%zu groups; the tests take from 1 to %d", count,
                         TABLE_MOST_GROUPS);
    if (!names || !values || !sizes)
        return error_set(err, ERROR_INPUT, "the groups need names, values and sizes");
    for (size_t g = 0; g < count; g++)
        if (!check_name(names, g, err) || !check_values(names[g], values[g], sizes[g], err))
            return false;
    g_autoptr(RangeTables) tables = range_tables_new();

    *table = (TableTests){.count = (int)count, .names = names, .groups = g_new0(Group, count)};
    for (size_t g = 0; g < count; g++)
        table->groups[g].sample = (Sample){values[g], (ptrdiff_t)sizes[g]};
    table->tests = group_tests(table->groups, table->count, tables);
    adjust_pairs(table);
    return true;
}

void table_tests_free(TableTests *table)
{
    group_tests_free(&table->tests);
    g_free(table->groups);
    g_free(table->mann_whitney_holm);
    g_free(table->wilcoxon_holm);
    *table = (TableTests){0};
}
