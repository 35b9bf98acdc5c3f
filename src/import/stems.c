#include "import/stems.h"

#include <stdbool.h>

#include "core/rng.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return rng_next(&(Rng){hash * 31 + value});
}

static gboolean is_letter(char c)
{
    return g_ascii_isalpha(c) || (guchar)c >= 0x80;
}

Stems stems_of(char *const *names, int count)
{
    Stems stems = {g_array_new(FALSE, FALSE, sizeof(uint64_t)), g_new0(int, count + 1), count, 0};
    for (int i = 0; i < count; i++) {
        for (const char *at = names[i]; at && *at;) {
            bool digits = g_ascii_isdigit(*at);
            if (!digits && !is_letter(*at)) {
                at++;
                continue;
            }
            while (*at == '0' && g_ascii_isdigit(at[1]))
                at++;
            uint64_t hash = 0;
            for (; digits ? g_ascii_isdigit(*at) : is_letter(*at); at++)
                hash = mix(hash, (guchar)g_ascii_tolower(*at));
            g_array_append_val(stems.runs, hash);
        }
        stems.starts[i + 1] = (int)stems.runs->len;
        stems.longest = MAX(stems.longest, stems.starts[i + 1] - stems.starts[i]);
    }
    return stems;
}

void stems_free(Stems *stems)
{
    g_clear_pointer(&stems->runs, g_array_unref);
    g_clear_pointer(&stems->starts, g_free);
}

uint64_t stems_hash(const Stems *stems, int name, int first, int end)
{
    int start = stems->starts[name], runs = stems->starts[name + 1] - start;
    uint64_t hash = 0;
    for (int run = first; run < (end > 0 ? MIN(end, runs) : runs + end); run++)
        hash = mix(hash, g_array_index(stems->runs, uint64_t, start + run));
    return hash;
}
