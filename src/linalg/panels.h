/* A copy of a matrix cut into panels of rows, each contiguous and small enough for the cache, so
 * that several products share one trip to memory. */
#pragma once

#include "kernels/fetch.h"
#include "linalg/workspace.h"

typedef struct {
    Block storage; /* the panels, side by side */
    ptrdiff_t rows, cols, height, count;
    bool cached; /* the whole matrix fits the last cache, where fetching ahead only costs */
    bool backwards;
} Panels;

/** The cut alone, with no storage. */
Panels panels_cut(Precision precision, ptrdiff_t rows, ptrdiff_t cols);
/** Zeros. */
MUST_USE bool panels_alloc(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Panels *panels,
                           Error *err);
/** Unless NULL, `order` lists the columns in their new order. */
MUST_USE bool panels_copy(Workspace *space, View from, const int *order, Panels *panels,
                          Error *err);

static inline ptrdiff_t panels_rows(const Panels *panels, ptrdiff_t p)
{
    return MIN(panels->height, panels->rows - p * panels->height);
}

/** Panel p, which starts at row p * height. */
static inline Block panels_block(const Panels *panels, ptrdiff_t p)
{
    Block panel = block_columns(panels->storage, p * panels->cols, panels->cols);
    panel.rows = panels_rows(panels, p);
    return panel;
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

/** The product that reads a panel first also has to bring it nearer, so it fetches less. */
typedef enum { ONLY_PRODUCT, FIRST_OF_TWO, SECOND_OF_TWO } Reader;

/** The panel that this pass visits after p; out of range after the last. */
static inline ptrdiff_t panels_next(const Panels *panels, ptrdiff_t p)
{
    return panels->backwards ? p - 1 : p + 1;
}

/** A reader's share of the panel `next`. */
static inline Fetch panels_fetch(const Panels *panels, ptrdiff_t next, Reader reader)
{
    if (panels->cached || next < 0 || next == panels->count)
        return NO_FETCH;
    int split = FETCH_PARTS / 4, first = reader == SECOND_OF_TWO ? split : 0;
    int end = reader == FIRST_OF_TWO ? split : FETCH_PARTS;
    return (Fetch){block_at(panels_block(panels, next),
                            panels->height * panels->cols * first / FETCH_PARTS, 0),
                   end - first};
}

static inline Fetch panels_ahead(const Panels *panels, ptrdiff_t p, Reader reader)
{
    return panels_fetch(panels, panels_next(panels, p), reader);
}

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
