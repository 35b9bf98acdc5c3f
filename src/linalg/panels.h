/* A copy of a matrix cut into panels of rows, each contiguous and small enough for the cache, so
 * that several products share one trip to memory. */
#pragma once

#include "kernels/skinny.h"
#include "linalg/workspace.h"

typedef struct {
    Block storage; /* the panels, side by side */
    ptrdiff_t rows, cols, height, count;
    bool transposed; /* each row of the matrix is stored as a column */
    bool cached;     /* the whole matrix fits the cache, where fetching ahead only costs */
    bool backwards;
} Panels;

/** The cut that panels_copy makes, with no storage. */
Panels panels_cut(Precision precision, ptrdiff_t rows, ptrdiff_t cols);
/** Zeros, never transposed. */
MUST_USE bool panels_alloc(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Panels *panels,
                           Error *err);
/** Unless NULL, `order` lists the columns in their new order. */
MUST_USE bool panels_copy(Workspace *space, View from, const int *order, Panels *panels,
                          Error *err);

static inline ptrdiff_t panels_rows(const Panels *panels, ptrdiff_t p)
{
    return MIN(panels->height, panels->rows - p * panels->height);
}

/** Panel p, which starts at row p * height, as it is stored. */
static inline Block panels_block(const Panels *panels, ptrdiff_t p)
{
    if (panels->transposed)
        return block_columns(panels->storage, p * panels->height, panels_rows(panels, p));
    Block panel = block_columns(panels->storage, p * panels->cols, panels->cols);
    panel.rows = panels_rows(panels, p);
    return panel;
}

static inline ptrdiff_t panel_bytes(const Panels *panels)
{
    return panels->storage.stride * (panels->transposed ? panels->height : panels->cols)
           * precision_bytes(panels->storage.precision);
}

/** Starts a pass. Passes run up and down in turn, so that each begins with what is still cached. */
static inline void panels_turn(Panels *panels)
{
    panels->backwards = !panels->backwards;
}

/** The panel that this pass visits after `visited` others. */
static inline ptrdiff_t panels_visit(const Panels *panels, ptrdiff_t visited)
{
    return panels->backwards ? panels->count - 1 - visited : visited;
}

/** Fetches panel p, if there is one. Unless NULL, `beside` has the same cut and its panel is
 * fetched too; that needs at least two products to share the work. */
static inline Fetch panels_fetch(const Panels *panels, ptrdiff_t p, const Panels *beside)
{
    if (panels->cached || p < 0 || p == panels->count)
        return NO_FETCH;
    const char *start = panels_block(panels, p).data;
    return beside ? (Fetch){start, FETCH_PARTS,
                            (intptr_t)beside->storage.data - (intptr_t)panels->storage.data}
                  : (Fetch){start, FETCH_PARTS / 2, panel_bytes(panels) / 2};
}

/** The same for the panel that this pass visits after p. */
static inline Fetch panels_ahead(const Panels *panels, ptrdiff_t p, const Panels *beside)
{
    return panels_fetch(panels, panels->backwards ? p - 1 : p + 1, beside);
}

/** Takes from `ahead` the share of one of the `products` that have yet to read a panel. */
static inline Fetch panels_share(const Panels *panels, Fetch *ahead, int products)
{
    return fetch_take(ahead, products, panel_bytes(panels));
}

/** out = panel p * factor, with out's padding. */
void panels_combine(const Panels *panels, ptrdiff_t p, Block factor, Fetch fetch, Block out);
/** out = transpose(panel p) * factor, or out += that. Both must be padded. */
void panels_correlate(const Panels *panels, ptrdiff_t p, Block factor, Fetch fetch, Writing writing,
                      Block out);

/** Asks a monitor about once a millisecond, be the steps tiny or huge. */
typedef struct {
    const Monitor *monitor;
    ptrdiff_t work;
} Pace;

/** Counts a product of rows by cols by k. False once the caller wants to stop. */
MUST_USE static inline bool pace_continue(Pace *pace, Block matrix, ptrdiff_t k, Error *err)
{
    enum { OVERHEAD = 1 << 12, BETWEEN_ASKS = 1 << 23 };
    pace->work += OVERHEAD + matrix.rows * matrix.cols * k;
    if (pace->work < BETWEEN_ASKS)
        return true;
    pace->work = 0;
    return monitor_continue(pace->monitor, err);
}
