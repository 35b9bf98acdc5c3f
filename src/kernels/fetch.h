/* Bringing the next panel into the cache while a kernel works on this one, so that memory and the
 * multipliers are busy at the same time. */
#pragma once

#include <stddef.h>

/** For every four bytes that a kernel reads, it fetches `quarters` more from `next` on. */
typedef struct {
    const char *next; /* NULL for none */
    ptrdiff_t quarters;
} Fetch;

#define NO_FETCH ((Fetch){0})

static inline __attribute__((always_inline)) void fetch_beside(Fetch *fetch, int bytes_read)
{
    enum { CACHE_LINE = 64 };
    if (!fetch->next)
        return;
#pragma GCC unroll 32
    for (int byte = 0; byte < bytes_read; byte += CACHE_LINE)
        __builtin_prefetch(fetch->next + byte / 4 * fetch->quarters, 0, 2);
    fetch->next += bytes_read / 4 * fetch->quarters;
}
