/* The text that ends a run. */
#include "analysis/study/study_statistics.h"

#include <string.h>

#include "analysis/study/answer.h"
#include "core/text.h"
#include "core/text_table.h"

enum { MOST_NAMES = 20 };

typedef struct {
    const Dataset *results, *group;
    GString *out;
} Summary;

/** An element of one of the group's variables; NaN for fill, or if there is no such variable. */
static double value_at(const Summary *summary, const char *name, ptrdiff_t offset)
{
    const Variable *variable = dataset_find(summary->group, name);

    return variable ? variable_get(variable, offset) : NAN;
}

static char *label_at(const Summary *summary, const char *coordinate, ptrdiff_t index)
{
    return dataset_find(summary->results, coordinate)->texts[index];
}

static void add_estimate(const Summary *summary, TextTable *table, const char *name, int problem)
{
    g_autofree char *low = g_strconcat(name, "_low", NULL),
                    *high = g_strconcat(name, "_high", NULL);

    text_table_interval(table, "%.3f", value_at(summary, name, problem),
                        value_at(summary, low, problem), value_at(summary, high, problem));
}

static void append_winners(const Summary *summary, int problems)
{
    const Variable *counts = dataset_find(summary->results, "source_count");
    const Variable *peaks = dataset_find(summary->results, "method_counts_peaks");
    TextTable *table = text_table_new("problem|best method|sources|pooled BER [95%]|"
                                      "selected BER [95%]|chance");

    for (int problem = 0; problem < problems; problem++) {
        double method = value_at(summary, "best_method", problem);
        double count = value_at(summary, "best_source_count", problem);

        text_table_add(table, label_at(summary, "problem", problem));
        text_table_add(table, isnan(method) ? "none" : label_at(summary, "method", (int)method));
        g_autofree char *size =
            isnan(count) ? g_strdup("-")
                         : g_strdup_printf("%d%s", counts->ints[(int)count],
                                           peaks->ints[(int)method] == 1 ? " peaks" : "");

        text_table_add(table, size);
        add_estimate(summary, table, "best_ber", problem);
        add_estimate(summary, table, "selected_ber", problem);
        text_table_number(table, "%.3f", value_at(summary, "chance_ber", problem));
    }
    text_table_finish(table, summary->out);
}

/** One line naming the methods whose variable `name` has this value, if there are any. */
static void append_methods(const Summary *summary, int problem, const char *name, int value,
                           const char *verdict)
{
    ptrdiff_t methods = dataset_length(summary->results, "method");
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (ptrdiff_t m = 0; m < methods; m++)
        if (value_at(summary, name, problem * methods + m) == value)
            g_ptr_array_add(names, label_at(summary, "method", m));
    if (names->len == 0)
        return;
    g_autofree char *list = text_list(names, MOST_NAMES);

    g_string_append_printf(summary->out, "%s: %s: %s\n", label_at(summary, "problem", problem),
                           verdict, list);
}

static void append_comparisons(const Summary *summary, int problem)
{
    append_methods(summary, problem, "versus_best", VERSUS_SAME, "cannot be told from the best");
    append_methods(summary, problem, "versus_best", VERSUS_WORSE, "worse than the best");
    append_methods(summary, problem, "versus_best", VERSUS_BETTER,
                   "better once the source count is selected in training");
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        g_autofree char *verdict = g_strdup_printf("not compared (%s)", reason_text(reason));

        if (reason != NO_DIFFERENCES)
            append_methods(summary, problem, "versus_best_reason", reason, verdict);
    }
}

static void append_cautions(const Summary *summary, int problem)
{
    const char *name = label_at(summary, "problem", problem);
    double p = value_at(summary, "permutation_p", problem);
    double failed = value_at(summary, "failed_count", problem);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (value_at(summary, "beats_chance", problem) == 0)
        g_string_append_printf(summary->out, "%s: no evidence that any method beats chance\n",
                               name);
    if (!isnan(p))
        g_string_append_printf(summary->out, "%s: against chance, permutation p = %s\n", name,
                               g_ascii_formatd(digits, sizeof digits, "%.3g", p));
    if (value_at(summary, "centre_predicts_class", problem) == 1
        && strcmp(dataset_attribute(summary->results, "validation"), "leave-centre-out") != 0)
        g_string_append_printf(summary->out,
                               "%s: centre alone predicts class, so these errors may be optimistic;"
                               " try --validation leave-centre-out\n",
                               name);
    if (failed > 0)
        g_string_append_printf(summary->out, "%s: %.0f of %.0f fits failed\n", name, failed,
                               value_at(summary, "fit_count", problem));
}

char *statistics_summary(const Dataset *results)
{
    const Dataset *group = dataset_group(results, "statistics");

    if (!group || !dataset_find(group, "friedman_reason")) /* the last to be added */
        return NULL;
    Summary summary = {results, group, g_string_new(NULL)};
    int problems = (int)dataset_length(results, "problem");
    const char *leak = dataset_attribute(results, "leak");

    if (dataset_is_simulated(results))
        g_string_append(summary.out, "These spectra are simulated.\n");
    if (*leak)
        g_string_append_printf(summary.out, "Warning: %s\n", leak);
    append_winners(&summary, problems);
    g_string_append(summary.out,
                    "The selected BER is the error to expect after picking a winner.\n");
    for (int problem = 0; problem < problems; problem++) {
        append_comparisons(&summary, problem);
        append_cautions(&summary, problem);
    }
    return g_string_free(summary.out, false);
}
