/* SVG markup, in pixels from the top left. Only presentation attributes are used, with no ids or
 * style sheets, so that a figure is the same inside a page and in a drawing program. */
#pragma once

#include <glib.h>

#include "analysis/plot/style.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    double left, top, width, height;
} Box;

enum { FONT_SIZE = 12, FONT_SMALL = 10 };

typedef enum { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END } Anchor;

typedef struct {
    Anchor anchor;
    int size;      /* 0 for FONT_SIZE */
    int turn;      /* degrees anticlockwise */
    double room;   /* longer text is cut with an ellipsis; 0 for no limit */
    Colour colour; /* 0 for INK */
    bool bold;
    int lines; /* that longer text may wrap over before it is cut; 0 for one */
} Lettering;

/** Appends users' text as character data that is safe in XML and HTML, in attributes too. */
void markup_append_text(GString *out, const char *text);
/** A generous estimate, since the reader's font is unknown. */
double svg_text_width(const char *text, int size);

/** Appends a whole document around `body`. */
void svg_document(GString *out, double width, double height, const char *description,
                  const GString *body);
/** `at` is halfway up the letters. */
void svg_text(GString *out, Point at, const char *text, Lettering lettering);
/** A NaN point breaks the line. */
void svg_line(GString *out, const Point *points, size_t count, Style style);
void svg_segment(GString *out, Point from, Point to, Style style);
void svg_markers(GString *out, const Point *points, size_t count, Style style);
void svg_box(GString *out, Box box, Style style);
/** An embedded PNG whose pixels, row by row, are levels 0 to 255 of a ramp. */
void svg_image(GString *out, Box box, const uint8_t *levels, int columns, int rows, Ramp ramp);
/** The same with a colour given for each level. */
void svg_palette_image(GString *out, Box box, const uint8_t *levels, int columns, int rows,
                       const Colour palette[256]);
