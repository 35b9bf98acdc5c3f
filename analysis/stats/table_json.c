/* The JSON of `spectrial stats --json` (docs/statistics.md). */
#include "analysis/stats/table_tests.h"

#include <jansson.h>
#include <math.h>

static json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *whole(double value)
{
    return isfinite(value) ? json_integer((json_int_t)value) : json_null();
}

static json_t *anova_json(const Anova *fit)
{
    return json_pack("{so so so so so ss*}", "f", number(fit->f), "p", number(fit->p), "eta2",
                     number(fit->eta2), "df_between", whole(fit->df_between), "df_within",
                     whole(fit->df_within), "reason", reason_text(fit->reason));
}

static json_t *shapiro_json(Shapiro test)
{
    return json_pack("{so so ss*}", "w", number(test.w), "p", number(test.p), "reason",
                     reason_text(test.reason));
}

static json_t *friedman_json(Friedman test)
{
    return json_pack("{so so so sI ss*}", "chi2", number(test.chi2), "df", whole(test.df), "p",
                     number(test.p), "blocks", (json_int_t)test.blocks, "reason",
                     reason_text(test.reason));
}

static json_t *group_json(const Group *group)
{
    return json_pack("{sI so so so}", "n", (json_int_t)group->moments.size, "mean",
                     number(group->moments.mean), "sd", number(group->moments.sd), "mean_rank",
                     number(group->mean_rank));
}

static void add_rank_test(json_t *pair, const char *name, const char *statistic, RankTest test,
                          double holm)
{
    const char *method = test.exact ? "exact, twice the smaller tail" : "normal approximation";
    json_t *own =
        json_pack("{so so so so ss* ss*}", statistic, number(test.statistic), "p", number(test.p),
                  "holm_p", number(holm), "least_p", number(test.least_p), "method",
                  isnan(test.p) ? NULL : method, "reason", reason_text(test.reason));

    for (void *at = json_object_iter(own); at; at = json_object_iter_next(own, at)) {
        g_autofree char *key = g_strconcat(name, "_", json_object_iter_key(at), NULL);

        json_object_set(pair, key, json_object_iter_value(at));
    }
    json_decref(own);
}

static json_t *pair_json(const TableTests *table, ptrdiff_t i)
{
    const PairTests *pair = &table->tests.pairs[i];
    json_t *object =
        json_pack("{ss ss so so so so ss* so ss*}", "a", table->names[pair->a], "b",
                  table->names[pair->b], "difference", number(pair->difference), "tukey_low",
                  number(pair->tukey.low), "tukey_high", number(pair->tukey.high), "tukey_p",
                  number(pair->tukey.p), "tukey_reason", reason_text(pair->tukey.reason), "cohen_d",
                  number(pair->cohen.d), "cohen_reason", reason_text(pair->cohen.reason));

    add_rank_test(object, "mann_whitney", "u", pair->mann_whitney, table->mann_whitney_holm[i]);
    add_rank_test(object, "wilcoxon", "t", pair->wilcoxon, table->wilcoxon_holm[i]);
    json_object_set_new(object, "wilcoxon_n", json_integer(pair->wilcoxon_pairs));
    return object;
}

static int append_bytes(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

char *table_tests_json(const TableTests *table)
{
    json_t *groups = json_object(), *shapiro = json_object(), *pairs = json_array();
    GString *out = g_string_new(NULL);

    for (int g = 0; g < table->count; g++) {
        json_object_set_new(groups, table->names[g], group_json(&table->groups[g]));
        json_object_set_new(shapiro, table->names[g], shapiro_json(table->groups[g].shapiro));
    }
    for (ptrdiff_t i = 0; i < table->tests.pair_count; i++)
        json_array_append_new(pairs, pair_json(table, i));
    json_t *all = json_pack("{ss so so so so so so}", "sampling_unit", "one row of the table",
                            "groups", groups, "anova", anova_json(&table->tests.anova), "shapiro",
                            shapiro, "residual_shapiro", shapiro_json(table->tests.residuals),
                            "friedman", friedman_json(table->tests.friedman), "pairs", pairs);

    /* ASCII alone, so that no name can reach a terminal as a control sequence. */
    json_dump_callback(all, append_bytes, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    json_decref(all);
    return g_string_free(g_string_append_c(out, '\n'), false);
}
