/* Where a table keeps its spectra, its axis and its labels. */
#pragma once

#include "formats/table/heads.h"

/** Starts zeroed. */
typedef struct {
    bool in_columns;
    /* Spectra in rows: one per column. In columns: one per row, from row `top` on. */
    Heads heads;
    int top;   /* the first row that is no title */
    int first; /* spectra in rows: the first below any header */
    int left;  /* the first column in use */
    int axis;  /* spectra in columns: the column of the axis */
    bool has_header;
    bool lacks_corner; /* R's write.table gives the row names no heading */
} Layout;

/** Refuses a table that can be read in two ways, naming the setting that decides. */
MUST_USE bool layout_find(CellTable *grid, const Settings *settings, Layout *layout, Error *err);
void layout_free(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_free)
