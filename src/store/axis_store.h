/* An Axis in a saved file (docs/results.md). */
#pragma once

#include "core/axis.h"
#include "store/dataset.h"

/** Adds the dimension `point` and `axis(point)`; `feature(point)` if the points have names; and
 * `block_name(block)` and `block_start(block)` if the blocks have. */
void axis_store(Dataset *dataset, const Axis *axis);
/** Replaces `axis` by what a file of any format version holds. */
MUST_USE bool axis_load(const Dataset *dataset, Axis *axis, Error *err);
