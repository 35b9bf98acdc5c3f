/* Dates as people and spreadsheets spell them. */
#pragma once

#include "settings/settings.h"

/** Rewrites a file's dates as YYYY-MM-DD; blanks stay. Whether 01/02/2024 starts with its day
 * follows from `order`, a DATE_* constant, or if that is negative from the other dates. On failure
 * `faulty` is the date's index. */
MUST_USE bool dates_normalise(GPtrArray *dates, int order, bool from_1904, guint *faulty,
                              Error *err);
