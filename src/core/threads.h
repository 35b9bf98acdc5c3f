/* The one way to use several cores outside a study's scheduler. */
#pragma once

#include "core/error.h"

typedef bool (*ThreadJob)(void *user, ptrdiff_t index, Error *err);

/** Calls `job` once for each index below `count`, side by side, and waits for them all.
 *
 * Uses at most `threads` threads, the caller's included (0: no limit of the caller's own), and no
 * more than affinity, Slurm and the cgroup allow. A call from inside a job stays on its thread.
 *
 * Index 0 runs on the caller's thread, so it may use HDF5 or carry on parsing. Jobs start in the
 * order of their indices and may run one after another, so none may wait for another. After a
 * failure no more start, and `err` is that of the lowest index, whatever the number of threads. */
MUST_USE bool threads_run(ptrdiff_t count, int threads, ThreadJob job, void *user, Error *err);
