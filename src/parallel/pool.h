/* One rank's compute threads: batches of tasks go in, and their results come out. */
#pragma once

#include "parallel/schedule.h"

typedef struct {
    ptrdiff_t id;
    ptrdiff_t place; /* in the dealer's order */
} TaskRef;

/** Results travel as a run of these headers, each followed by its `size` bytes. */
typedef struct {
    ptrdiff_t place;
    size_t size;
    int closes; /* the length of the batch that ends here, or 0 */
    /* Unless OK, the bytes are a message and the rest of the batch was dropped. */
    spectrial_status status;
} ResultHeader;

typedef struct Pool Pool;

/** Starts `schedule->threads` threads. Borrows both arguments. */
Pool *pool_start(const Schedule *schedule, const Monitor *monitor, Error *err);
/** Halts the threads and waits for them. */
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

/** Copies a batch. Exactly one header will close it, even after a halt. */
void pool_give(Pool *pool, const TaskRef *refs, int count);
/** The oldest results, for the caller to free, or NULL. They fit one MPI message. */
GByteArray *pool_take(Pool *pool);
/** Sleeps until a batch has closed since the last wait, or the time is up. */
void pool_wait(Pool *pool, gint64 microseconds);
/** Whether some thread has nothing to do. */
bool pool_has_idle_thread(Pool *pool);
/** Running tasks are asked to stop, and no others start. */
void pool_halt(Pool *pool);
