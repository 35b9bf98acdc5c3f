#include "design/counts.h"

#include "core/sort.h"

enum { MAX_COUNT = 10000000, MAX_COUNTS = 1000 };

static bool add_span(const Node *word, GArray *counts, Error *err)
{
    g_auto(GStrv) ends = g_strsplit(word->text, "..", 2);
    guint64 low = 0, high = 0;
    if (!g_ascii_string_to_unsigned(g_strstrip(ends[0]), 10, 1, MAX_COUNT, &low, NULL)
        || !g_ascii_string_to_unsigned(ends[1] ? g_strstrip(ends[1]) : ends[0], 10, low, MAX_COUNT,
                                       &high, NULL))
        return node_error(word, err,
                          "sources takes counts from 1, such as 5, 3..8 or 3,5,7, not '%.200s'",
                          word->text);
    if (counts->len + (high - low) >= MAX_COUNTS)
        return node_error(word, err, "sources may list at most %d counts", MAX_COUNTS);
    for (int k = (int)low; k <= (int)high; k++)
        g_array_append_val(counts, k);
    return true;
}

GArray *counts_parse(const Node *node, Error *err)
{
    g_autoptr(GPtrArray) words = node_words(node, "sources", err);
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; words && i < words->len; i++)
        if (!add_span(words->pdata[i], counts, err))
            return NULL;
    return words ? counts_tidy(g_steal_pointer(&counts)) : NULL;
}

GArray *counts_tidy(GArray *counts)
{
    g_array_sort(counts, compare_ints);
    guint kept = 0;
    for (guint i = 0; i < counts->len; i++)
        if (!kept || g_array_index(counts, int, i) != g_array_index(counts, int, kept - 1))
            g_array_index(counts, int, kept++) = g_array_index(counts, int, i);
    return g_array_set_size(counts, kept);
}

char *counts_text(const GArray *counts)
{
    const int *k = &g_array_index(counts, int, 0);
    if (counts->len > 2 && k[counts->len - 1] - k[0] == (int)counts->len - 1)
        return g_strdup_printf("%d..%d", k[0], k[counts->len - 1]);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < counts->len; i++)
        g_string_append_printf(text, "%s%d", i ? "," : "", k[i]);
    return g_string_free(text, FALSE);
}
