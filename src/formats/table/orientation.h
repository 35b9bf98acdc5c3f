/* The decision table: whether a table's spectra lie in its rows or in its columns. */
#pragma once

#include "formats/table/layout.h"

/** The cell where the header meets the column that would be the axis. */
typedef enum {
    CORNER_BLANK = 1 << 0,
    CORNER_ID = 1 << 1,      /* id */
    CORNER_LABEL = 1 << 2,   /* sample, name, class... */
    CORNER_AXIS = 1 << 3,    /* ppm, m/z... */
    CORNER_FEATURE = 1 << 4, /* metabolite, bucket... */
    CORNER_POINT = 1 << 5,   /* a number, or a heading such as V1 */
    CORNER_OTHER = 1 << 6
} Corner;

typedef enum {
    LABELS_ACROSS = 1 << 0, /* the header names a class, patient or the like */
    LABELS_DOWN = 1 << 1,   /* the first column does */
    ID_ACROSS = 1 << 2,     /* the header names the ids, but not in the corner */
    TWO_COLUMNS = 1 << 3,
    TEXT_ON_TOP = 1 << 4, /* the first row is not all numbers */
    LONG_ACROSS = 1 << 5, /* the edge is in order for longer than chance allows */
    LONG_DOWN = 1 << 6,
    TALL = 1 << 7,           /* over four times as many points down as across */
    WIDE = 1 << 8,           /* more columns than rows */
    HUNDRED_ACROSS = 1 << 9, /* points */
    HUNDRED_DOWN = 1 << 10,
    NOT_ROWS = 1 << 11,   /* the header could be ids, and the columns look like spectra */
    NOT_COLUMNS = 1 << 12 /* the first column could be, and the rows do */
} Clue;

typedef struct {
    unsigned corner;       /* Corner */
    unsigned across, down; /* EdgeKind of the first row, and of the corner's column */
    unsigned clues;        /* Clue */
} Evidence;

typedef enum { IN_ROWS = LAYOUT_ROWS, IN_COLUMNS = LAYOUT_COLUMNS, UNDECIDED } Orientation;

/** `across` is the header, and `down` the column `layout->axis`. */
Evidence orientation_evidence(const CellTable *cells, const Layout *layout, const Heads *across,
                              const Heads *down);
/** The clue LABELS_ACROSS alone. */
bool orientation_has_labels_across(const CellTable *cells, const Layout *layout,
                                   const Heads *across);
Orientation orientation_of(Evidence seen);
/** Says which settings decide an undecided table. Returns false. */
bool orientation_refuse(Evidence seen, Error *err);
