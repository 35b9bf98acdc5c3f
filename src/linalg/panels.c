#include "linalg/panels.h"

/* In values. The heights fix the order of summation, so a change here changes the results' bits. */
typedef struct {
    /* Inner products down a panel end in a horizontal sum, which a shorter one does not repay;
     * beside a taller one, the factor's rows leave the first cache. */
    ptrdiff_t least_height, most_height;
    ptrdiff_t panel_size; /* the second cache holds a panel of two matrices, and the factors */
    ptrdiff_t cached_size;
    /* A matrix that comes from memory needs room for the next panel too, even at the cost of more
     * sums. */
    ptrdiff_t streamed_least_height, streamed_panel_size;
} PanelSizes;

static const PanelSizes panel_sizes[] = {
    [PRECISION_DOUBLE] = {120, 280, 40000, 1250000, 40, 30000},
    [PRECISION_SINGLE] = {200, 400, 50000, 2500000, 80, 50000},
};

static ptrdiff_t divide_up(ptrdiff_t a, ptrdiff_t b)
{
    return (a + b - 1) / b;
}

Panels panels_cut(Precision precision, ptrdiff_t rows, ptrdiff_t cols)
{
    PanelSizes sizes = panel_sizes[precision];
    bool cached = rows * cols <= sizes.cached_size;
    ptrdiff_t most = cached ? MAX(sizes.panel_size / cols, sizes.least_height)
                            : MAX(sizes.streamed_panel_size / cols, sizes.streamed_least_height);
    ptrdiff_t count = divide_up(rows, MIN(most, sizes.most_height));
    ptrdiff_t line = precision_line(precision), lines = divide_up(rows, count * line);
    /* With an odd number of cache lines to a column, a row's values use every set of the cache. */
    ptrdiff_t height = (lines | 1) * line;
    return (Panels){.rows = rows,
                    .cols = cols,
                    .height = height,
                    .count = divide_up(rows, height),
                    .cached = cached};
}

bool panels_alloc(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Panels *panels, Error *err)
{
    *panels = panels_cut(space->precision, rows, cols);
    return workspace_padded(space, panels->height, panels->count * cols, &panels->storage, err);
}

bool panels_copy(Workspace *space, View from, const int *order, Panels *panels, Error *err)
{
    if (!panels_alloc(space, from.rows, from.cols, panels, err))
        return false;
    for (ptrdiff_t j = 0; j < from.cols; j++) {
        View column = view_columns(from, order ? order[j] : j, 1);
        for (ptrdiff_t p = 0; p < panels->count; p++) {
            Block panel = panels_block(panels, p);
            block_assign(block_columns(panel, j, 1),
                         view_rows(column, p * panels->height, panel.rows));
        }
    }
    return true;
}
