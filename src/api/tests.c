/* The statistical tests, on the caller's own groups. */
#include "analysis/stats/table_tests.h"
#include "workflow/arguments.h"

char *spectrial_test_groups(size_t count, const char *const *names, const double *const *values,
                            const size_t *sizes, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    g_auto(TableTests) table = {0};

    return table_tests(count, names, values, sizes, &table, err) ? table_tests_json(&table) : NULL;
}
