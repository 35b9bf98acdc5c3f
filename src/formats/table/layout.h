/* Where a table keeps its spectra, its axis and its labels. */
#pragma once

#include "formats/table/heads.h"

enum { MAX_HEADER_ROWS = 12 };

/** Starts zeroed. */
typedef struct {
    bool in_columns;
    /* Spectra in rows: one per column. In columns: one per row, from row `top` on. */
    Heads heads;
    int top;    /* the first row that is no title */
    int header; /* `top`, unless rows of labels stand above it */
    int first;  /* spectra in rows: the first below any header */
    int left;   /* the first column in use */
    bool has_header;
    bool lacks_corner; /* R's write.table gives the row names no heading */

    /* Spectra in columns. */
    Heads samples;       /* the header; ROLE_SPARE marks a column that is known to be no sample */
    bool samples_chosen; /* and every other is known to be one */
    int axis;            /* the column of the axis or of the features' names, or -1 */
    int mass;            /* the column of the features' m/z, or -1 */
} Layout;

/** Refuses a table that can be read in two ways, naming the setting that decides. */
MUST_USE bool layout_find(CellTable *cells, const Settings *settings, Layout *layout, Error *err);
/** Reads the headings of row `header`, and sets `left` and `lacks_corner`. */
void layout_read_header(const CellTable *cells, const Settings *settings, Layout *layout,
                        Heads *across);
void layout_free(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_free)
