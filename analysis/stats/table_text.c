/* What `spectrial stats` prints for people. */
#include "analysis/stats/table_tests.h"

#include <math.h>

#include "core/text_table.h"

#define VALUE "%.5g"
#define P_VALUE "%.4g"

/** A p-value, or why there is none. */
static void add_p(TextTable *rows, double p, Reason reason)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "undefined";

    if (p == 0)
        g_strlcpy(digits, "<1e-300", sizeof digits);
    else if (!isnan(p))
        g_ascii_formatd(digits, sizeof digits, P_VALUE, p);
    g_autofree char *text =
        g_strconcat(digits, reason == DEFINED ? NULL : ": ", reason_text(reason), NULL);
    text_table_add(rows, text);
}

static void append_groups(const TableTests *table, GString *out)
{
    TextTable *rows = text_table_new("group|n|mean|sd|mean rank|Shapiro-Wilk W|p");

    for (int g = 0; g < table->count; g++) {
        const Group *group = &table->groups[g];

        text_table_add(rows, table->names[g]);
        text_table_number(rows, "%.0f", (double)group->moments.size);
        text_table_number(rows, VALUE, group->moments.mean);
        text_table_number(rows, VALUE, group->moments.sd);
        text_table_number(rows, "%.2f", group->mean_rank);
        text_table_number(rows, VALUE, group->shapiro.w);
        add_p(rows, group->shapiro.p, group->shapiro.reason);
    }
    text_table_finish(rows, out);
}

static void append_overall(const GroupTests *tests, GString *out)
{
    TextTable *rows = text_table_new("test|statistic|df|eta squared|p");
    const Anova *fit = &tests->anova;
    g_autofree char *df = g_strdup_printf("%.0f, %.0f", fit->df_between, fit->df_within);

    text_table_add(rows, "ANOVA, F");
    text_table_number(rows, VALUE, fit->f);
    text_table_add(rows, isnan(fit->df_within) ? "-" : df);
    text_table_number(rows, VALUE, fit->eta2);
    add_p(rows, fit->p, fit->reason);
    text_table_add(rows, "Shapiro-Wilk on residuals, W");
    text_table_number(rows, VALUE, tests->residuals.w);
    text_table_add(rows, "-");
    text_table_add(rows, "-");
    add_p(rows, tests->residuals.p, tests->residuals.reason);
    text_table_add(rows, "Friedman, chi squared");
    text_table_number(rows, VALUE, tests->friedman.chi2);
    text_table_number(rows, "%.0f", tests->friedman.df);
    text_table_add(rows, "-");
    add_p(rows, tests->friedman.p, tests->friedman.reason);
    text_table_finish(rows, out);
}

static const PairTests *start_pair(const TableTests *table, ptrdiff_t i, TextTable *rows)
{
    const PairTests *pair = &table->tests.pairs[i];

    text_table_add(rows, table->names[pair->a]);
    text_table_add(rows, table->names[pair->b]);
    return pair;
}

static void append_means(const TableTests *table, GString *out)
{
    TextTable *rows = text_table_new("a|b|a - b [95%]|Cohen's d|p");

    g_string_append(out, "\nTukey-Kramer\n");
    for (ptrdiff_t i = 0; i < table->tests.pair_count; i++) {
        const PairTests *pair = start_pair(table, i, rows);

        text_table_interval(rows, VALUE, pair->difference, pair->tukey.low, pair->tukey.high);
        text_table_number(rows, "%.4g", pair->cohen.d);
        add_p(rows, pair->tukey.p, pair->tukey.reason);
    }
    text_table_finish(rows, out);
}

static void append_ranks(const TableTests *table, bool paired, GString *out)
{
    TextTable *rows =
        text_table_new(paired ? "a|b|T|method|least p|Holm p|p" : "a|b|U|method|least p|Holm p|p");

    g_string_append(out, paired ? "\nWilcoxon signed-rank, rows paired\n" : "\nMann-Whitney\n");
    for (ptrdiff_t i = 0; i < table->tests.pair_count; i++) {
        const PairTests *pair = start_pair(table, i, rows);
        RankTest test = paired ? pair->wilcoxon : pair->mann_whitney;

        text_table_number(rows, "%.15g", test.statistic);
        text_table_add(rows, isnan(test.p) ? "-" : test.exact ? "exact" : "normal");
        add_p(rows, test.least_p, DEFINED);
        add_p(rows, (paired ? table->wilcoxon_holm : table->mann_whitney_holm)[i], DEFINED);
        add_p(rows, test.p, test.reason);
    }
    text_table_finish(rows, out);
}

char *table_tests_text(const TableTests *table)
{
    GString *out = g_string_new(NULL);

    append_groups(table, out);
    g_string_append_c(out, '\n');
    append_overall(&table->tests, out);
    if (table->tests.pair_count > 0) {
        append_means(table, out);
        append_ranks(table, false, out);
        append_ranks(table, true, out);
    }
    g_string_append(out, "\nEach row counts as one independent observation. An exact p is twice "
                         "the smaller tail.\n");
    return g_string_free(out, false);
}
