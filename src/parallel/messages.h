/* The scheduler's messages: batches of tasks from the master to a worker, and results back. */
#pragma once

#include "parallel/pool.h"

/** A worker's whole part: feeds its pool and sends back results until the master ends it. */
void messages_serve(Team *team, Pool *pool);

/** The master's end. With no workers it does nothing and needs no MPI. */
typedef struct Messages Messages;

Messages *messages_new(Team *team);
void messages_free(Messages *messages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Messages, messages_free)

/** `refs` must last until the batch's results have come back. */
void messages_give(Messages *messages, int rank, const TaskRef *refs, int count);
void messages_halt(Messages *messages);
/** Results that have arrived, for the caller to free, or NULL. */
GByteArray *messages_take(Messages *messages, int *rank);
/** Fails, and leaves the team broken, once a worker has stopped answering. Call it regularly. */
MUST_USE bool messages_check_workers(Messages *messages, Error *err);
/** Ends messages_serve on every worker. They must have returned every batch. */
MUST_USE bool messages_finish(Messages *messages, Error *err);
