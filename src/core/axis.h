/* What the values of an axis show about it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** The `axis_units` of a file that gives no axis, while it is being read. Its points are numbered,
 * so they are never interpolated. */
#define AXIS_NUMBERED "point"

/** 1 if strictly ascending, as a single value is; -1 if strictly descending; otherwise 0. */
int axis_direction(const double *axis, ptrdiff_t count);
bool axis_is_whole(const double *axis, ptrdiff_t count);
/** Whether it is 0, 1, 2... or 1, 2, 3... */
bool axis_counts(const double *axis, ptrdiff_t count);
/** Whether its steps are as uneven as those between picked peaks. */
bool axis_is_peak_list(const double *axis, ptrdiff_t count);
/** Whether the step from point i to the next is far longer than those around it. */
bool axis_has_gap_after(const double *axis, ptrdiff_t count, ptrdiff_t i);
/** Whether nothing but proton chemical shifts would have such values. */
bool axis_looks_like_ppm(const double *axis, ptrdiff_t count);
/** The one value that breaks otherwise even steps, as a slip of the finger does; or -1. */
ptrdiff_t axis_find_stray(const double *axis, ptrdiff_t count);
