/* Axes: their limits, and where the ticks fall. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "analysis/plot/number.h"

/** A range of values. */
typedef struct {
    double low, high;
} Span;

#define SPAN_EMPTY ((Span){INFINITY, -INFINITY})

/** Widens the span to hold a value, if that is finite. */
static inline void span_add(Span *span, double value)
{
    if (isfinite(value))
        *span =
            (Span){value < span->low ? value : span->low, value > span->high ? value : span->high};
}

/** A stretch of an axis that has its own ticks. Its values are drawn `shift` further on. */
typedef struct {
    Span span;
    double shift;
} PlotBlock;

typedef struct {
    const char *label; /* with its unit; may be NULL */
    Span span;
    double pad;              /* share of the span added at each end */
    bool reversed;           /* right to left, or top to bottom */
    bool whole;              /* ticks on integers only */
    bool hidden;             /* no ticks */
    bool ruled;              /* faint lines across the panel at the ticks */
    bool own;                /* panels have different spans, so each gets its tick labels */
    const PlotBlock *blocks; /* side by side within `span`; or NULL */
    int block_count;
    /* Categories instead, at 0 to count - 1, from the left or from the top. */
    const char *const *names;
    int count;
} PlotAxis;

enum { AXIS_MAX_TICKS = 24 };

typedef struct {
    int count;
    double at[AXIS_MAX_TICKS];
    Number label[AXIS_MAX_TICKS];
} Ticks;

/** The limits as drawn: padded, and never empty. */
Span axis_limits(const PlotAxis *axis);
/** At most about `wanted` round numbers within the limits. */
Ticks axis_ticks(const PlotAxis *axis, double wanted);
