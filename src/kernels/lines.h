/* What safe screening does to one row or column of the residual R and of the state. An inactive
 * entry holds Z = Y - S R, for S the sum of the steps; see methods/recursive/screening.h. */
#pragma once

#include "kernels/precision.h"

typedef struct {
    void *residual, *state;
    ptrdiff_t stride;
    ptrdiff_t count, active; /* its entries, and how many lie in the other side's active lines */
    double steps;            /* S */
} Line;

typedef struct {
    double size; /* the sum of max(Y^2, R^2) */
    double rise; /* the sum of R^2 where Y < R */
} LineSquares;

TYPED_KERNEL(void, line_exchange, (const Line *a, const Line *b));
/** The inner product of an inactive line's Y with the other factor, `unit`. */
TYPED_KERNEL(double, line_score, (const Line *line, const void *unit));
/** Of an active line. Neither sum is below DBL_MIN. */
TYPED_KERNEL(LineSquares, line_squares, (const Line *line));
/** From Z to Y, and back. */
TYPED_KERNEL(void, line_activate, (const Line *line));
TYPED_KERNEL(void, line_deactivate, (const Line *line));
