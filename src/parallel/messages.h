/* The scheduler's messages: orders from the master to a worker's pool, and parcels back. */
#pragma once

#include "parallel/pool.h"

/** A worker's whole part: feeds its pool and sends back the parcels until it is dismissed. */
void post_serve(Team *team, Pool *pool);

/** The master's end. With no workers it does nothing and needs no MPI. */
typedef struct Post Post;

Post *post_new(Team *team);
void post_free(Post *post);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Post, post_free)

/** The tickets must stay until the batch has closed. */
void post_give(Post *post, int rank, const Ticket *tickets, int count);
void post_halt(Post *post);
/** A parcel that has arrived, for the caller to free, or NULL. */
GByteArray *post_take(Post *post, int *rank);
/** Fails, and leaves the team broken, once a worker has stopped answering. Call it regularly. */
MUST_USE bool post_check_workers(Post *post, Error *err);
/** Ends post_serve on every worker. They must have returned every batch. */
MUST_USE bool post_dismiss(Post *post, Error *err);
