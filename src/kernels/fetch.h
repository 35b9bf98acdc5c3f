/* Bringing the next panel into the cache while a kernel works on this one, so that memory and the
 * multipliers are busy at the same time. */
#pragma once

#include <stddef.h>

enum { FETCH_PARTS = 16 };

/** For every FETCH_PARTS bytes that a kernel reads, it fetches `parts` more from `next` on. */
typedef struct {
    const char *next; /* NULL for none */
    ptrdiff_t parts;
} Fetch;

#define NO_FETCH ((Fetch){0})

/** Takes from `fetch` the share of one of `sweeps` remaining sweeps, each of which reads `bytes`.
 */
static inline Fetch fetch_take(Fetch *fetch, ptrdiff_t sweeps, ptrdiff_t bytes)
{
    if (!fetch->next)
        return NO_FETCH;
    Fetch share = {fetch->next, fetch->parts / sweeps};
    fetch->next += bytes / FETCH_PARTS * share.parts;
    fetch->parts -= share.parts;
    return share;
}

static inline __attribute__((always_inline)) void fetch_beside(Fetch *fetch, int bytes_read)
{
    enum { CACHE_LINE = 64 };
    if (!fetch->next)
        return;
#pragma GCC unroll 32
    for (int byte = 0; byte < bytes_read; byte += CACHE_LINE)
        __builtin_prefetch(fetch->next + byte / FETCH_PARTS * fetch->parts, 0, 2);
    fetch->next += bytes_read / FETCH_PARTS * fetch->parts;
}
