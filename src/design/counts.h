/* Lists of source counts. */
#pragma once

#include "settings/node.h"

/** Ascending, distinct ints from "5", "3..8", "3,5,7" or a list of those. */
GArray *counts_parse(const Node *node, Error *err);
/** Sorts the counts and drops repeats, in place. */
GArray *counts_tidy(GArray *counts);
/** As a user would write them: "3..8" or "3,5,7". The caller frees it. */
char *counts_text(const GArray *counts);
