/* Running one task of an exploration. */
#pragma once

#include "explore/exploration.h"

/** Appends the task's outcome (study/outcome.h), whose parts are named after the variables of
 * explore.nc. Safe from many threads. A fit that breaks down is a finding like any other. */
MUST_USE bool exploration_task_run(const Exploration *exploration, const ExploreTask *task,
                                   const Monitor *monitor, GByteArray *outcome, Error *err);
