/* Matching peak lists whose m/z differ by a few ppm. Only positions are looked at. */
#pragma once

#include "core/axis.h"

/** For each peak of `target`, the peak of `own` that it pairs with, or -1. Both are single blocks,
 * in order. The lists' common shift is taken off first; the pairs then lie within `ppm`, keep the
 * peaks' order and are as close as they can be. The caller frees them. */
ptrdiff_t *peaks_match(const Axis *own, const Axis *target, double ppm);

/** Adds to `all`, which ascends, the peaks of `own` that pair with none of it. */
void peaks_unite(GArray *all, const Axis *own, double ppm);
