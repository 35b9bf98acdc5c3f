/* The text that ends a run. */
#include "analysis/study/study_statistics.h"

#include "analysis/study/answer.h"
#include "core/text.h"
#include "core/text_table.h"

enum { MOST_NAMES = 20 };

static void add_estimate(TextTable *table, Estimate estimate)
{
    text_table_interval(table, "%.3f", estimate.value, estimate.low, estimate.high);
}

static void append_winners(const SavedStudy *study, GString *out)
{

    TextTable *table = text_table_new("problem|best method|sources|pooled BER [95%]|"
                                      "selected BER [95%]|chance");

    for (int problem = 0; problem < study->problems; problem++) {
        double method = STATISTIC(study, "best_method", problem);
        double count = STATISTIC(study, "best_source_count", problem);

        text_table_add(table, TEXT(study->problem, problem));
        text_table_add(table, isnan(method) ? "none" : TEXT(study->method, (int)method));
        g_autofree char *size =
            isnan(count)
                ? g_strdup("-")
                : g_strdup_printf("%d%s", study->source_count->ints[(int)count],
                                  study->counts_peaks->ints[(int)method] == 1 ? " peaks" : "");

        text_table_add(table, size);
        add_estimate(table, STATISTIC_ESTIMATE(study, "best_ber", problem));
        add_estimate(table, STATISTIC_ESTIMATE(study, "selected_ber", problem));
        text_table_number(table, "%.3f", STATISTIC(study, "chance_ber", problem));
    }
    text_table_finish(table, out);
}

/** One line naming the methods whose variable `name` has this value, if there are any. */
static void append_methods(const SavedStudy *study, GString *out, int problem, const char *name,
                           int value, const char *verdict)
{

    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (ptrdiff_t m = 0; m < study->methods; m++)
        if (STATISTIC(study, name, problem, m) == value)
            g_ptr_array_add(names, (gpointer)TEXT(study->method, m));
    if (names->len == 0)
        return;
    g_autofree char *list = text_list(names, MOST_NAMES);

    g_string_append_printf(out, "%s: %s: %s\n", TEXT(study->problem, problem), verdict, list);
}

static void append_comparisons(const SavedStudy *study, GString *out, int problem)
{
    append_methods(study, out, problem, "versus_best", VERSUS_SAME, "cannot be told from the best");
    append_methods(study, out, problem, "versus_best", VERSUS_WORSE, "worse than the best");
    append_methods(study, out, problem, "versus_best", VERSUS_BETTER,
                   "better once the source count is selected in training");
    for (Reason reason = 0; reason < REASON_COUNT; reason++) {
        g_autofree char *verdict = g_strdup_printf("not compared (%s)", reason_text(reason));

        if (reason != NO_DIFFERENCES)
            append_methods(study, out, problem, "versus_best_reason", reason, verdict);
    }
}

static void append_cautions(const SavedStudy *study, GString *out, int problem)
{
    const char *name = TEXT(study->problem, problem);
    double p = STATISTIC(study, "permutation_p", problem);
    double failed = STATISTIC(study, "failed_count", problem);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (STATISTIC(study, "beats_chance", problem) == 0)
        g_string_append_printf(out, "%s: no evidence that any method beats chance\n", name);
    if (!isnan(p))
        g_string_append_printf(out, "%s: against chance, permutation p = %s\n", name,
                               g_ascii_formatd(digits, sizeof digits, "%.3g", p));
    if (STATISTIC(study, "centre_predicts_class", problem) == 1 && !study->by_centre)
        g_string_append_printf(out,
                               "%s: centre alone predicts class, so these errors may be optimistic;"
                               " try --validation leave-centre-out\n",
                               name);
    if (failed > 0)
        g_string_append_printf(out, "%s: %.0f of %.0f fits failed\n", name, failed,
                               STATISTIC(study, "fit_count", problem));
}

char *statistics_summary(const Dataset *results)
{
    g_auto(SavedStudy) study = {0};
    Error fault;

    if (!saved_study_open(results, &study, &fault))
        return NULL;
    GString *out = g_string_new(NULL);
    const char *leak = dataset_attribute(results, "leak");

    if (dataset_is_simulated(results))
        g_string_append(out, "These spectra are simulated.\n");
    if (*leak)
        g_string_append_printf(out, "Warning: %s\n", leak);
    append_winners(&study, out);
    g_string_append(out, "The selected BER is the error to expect after picking a winner.\n");
    for (int problem = 0; problem < study.problems; problem++) {
        append_comparisons(&study, out, problem);
        append_cautions(&study, out, problem);
    }
    return g_string_free(out, false);
}
