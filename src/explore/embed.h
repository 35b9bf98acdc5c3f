/* The cohort's coordinates under one task's method. */
#pragma once

#include "explore/exploration.h"

/** For a supervised method, each spectrum's features come from the fit that held it out, and
 * `aligned` gets the same with every fold's axes turned to match. Safe from many threads. */
MUST_USE bool embed(const Exploration *exploration, const ExploreTask *task, const Monitor *monitor,
                    Decomposition *embedded, Decomposition *aligned, Error *err);

/** Collective: fits the methods that spread over ranks, and keeps the outcome in their tasks. */
MUST_USE bool embed_early(Exploration *exploration, const Distribution *distribution,
                          const Monitor *monitor, Error *err);
