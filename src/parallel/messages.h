/* The scheduler's messages: orders from the master to a worker's pool, and parcels back. */
#pragma once

#include "parallel/pool.h"

/** A worker's whole part: feeds its pool and sends back the parcels until it is dismissed. */
void messages_serve(Team *team, Pool *pool);

/** The master's end. With no workers it does nothing and needs no MPI. */
typedef struct Messages Messages;

Messages *messages_new(Team *team);
void messages_free(Messages *messages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Messages, messages_free)

/** The tickets must stay until the batch has closed. */
void messages_give(Messages *messages, int rank, const TaskRef *refs, int count);
void messages_halt(Messages *messages);
/** A parcel that has arrived, for the caller to free, or NULL. */
GByteArray *messages_take(Messages *messages, int *rank);
/** Fails, and leaves the team broken, once a worker has stopped answering. Call it regularly. */
MUST_USE bool messages_check_workers(Messages *messages, Error *err);
/** Ends messages_serve on every worker. They must have returned every batch. */
MUST_USE bool messages_dismiss(Messages *messages, Error *err);
