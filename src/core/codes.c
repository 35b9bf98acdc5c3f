#include "core/codes.h"

int *codes_of_keys(const uint64_t *keys, int n)
{
    int *codes = g_new(int, n);
    g_autoptr(GHashTable) first = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int i = 0; i < n; i++) {
        const uint64_t *known = g_hash_table_lookup(first, &keys[i]);
        codes[i] = !keys[i] ? -1 : known ? (int)(known - keys) : i;
        if (!known)
            g_hash_table_add(first, (gpointer)&keys[i]);
    }
    return codes;
}

int *codes_of_pairs(const int *a, const int *b, int n)
{
    g_autofree uint64_t *keys = g_new(uint64_t, n);
    for (int i = 0; i < n; i++)
        keys[i] = a[i] < 0 ? 0 : 1 + (uint64_t)a[i] + (uint64_t)n * (uint64_t)(b[i] + 1);
    return codes_of_keys(keys, n);
}
