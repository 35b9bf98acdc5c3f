#include "analysis/stats/table_tests.h"
#include "cli/cli.h"
#include "formats/table/group_table.h"

/* The flags after the first are settings, of which a table of groups needs only these. */
enum { FLAG_JSON, FIRST_SETTING };

static bool apply_settings(const Invocation *call, Error *err)
{
    for (int i = FIRST_SETTING; command_stats.flags[i].name; i++)
        if (call->flags[i]
            && !settings_set(call->settings, command_stats.flags[i].name, call->flags[i], err))
            return false;
    return true;
}

static bool run(const Invocation *call, Error *err)
{
    const char *path = call->arguments[0];
    g_auto(GroupTable) table = {0};
    g_auto(TableTests) tests = {0};

    if (!apply_settings(call, err)
        || !group_table_read(path, call->settings, call->monitor, &table, err))
        return false;
    size_t count = table.names->len;
    g_autofree const double **values = g_new0(const double *, count);
    g_autofree size_t *sizes = g_new0(size_t, count);

    for (size_t g = 0; g < count; g++) {
        values[g] = matrix_column(&table.values, (ptrdiff_t)g);
        sizes[g] = table.values.rows;
    }
    if (!table_tests(count, (const char *const *)table.names->pdata, values, sizes, &tests, err))
        return error_wrap(err, "%s", path);
    g_autofree char *text =
        call->flags[FLAG_JSON] ? table_tests_json(&tests) : table_tests_text(&tests);

    cli_print(text);
    return true;
}

const Command command_stats = {
    .name = "stats",
    .usage = "TABLE [--json]",
    .summary = "Run the statistical tests on a table with one column per group",
    .min_arguments = 1,
    .max_arguments = 1,
    .flags = {[FLAG_JSON] = {"json", NULL, "Print JSON instead of text"},
              {"header", "yes|no", "Whether a first row of numbers names the groups"},
              {"sheet", "NAME", "The worksheet to read"},
              {"separator", "tab|semicolon|comma|space", "What separates the cells"},
              {"decimal", "point|comma", "The decimal mark"},
              {"encoding", "NAME", "The encoding of a text file, if not UTF-8"}},
    .run = run,
};
