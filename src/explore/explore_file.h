/* The contents of explore.nc (docs/explore.md), filled as outcomes arrive in any order. */
#pragma once

#include "explore/exploration.h"
#include "store/dataset.h"

Dataset *explore_file_new(const Exploration *exploration, Error *err);
/** `outcome` is what exploration_task_run gave for this task. It needs no alignment. */
void explore_file_record(Dataset *file, const ExploreTask *task, const void *outcome, size_t size);
/** Once every task is recorded: ranks the configurations. Returns that ranking as text, for the
 * caller to free. */
char *explore_file_rank(Dataset *file);
