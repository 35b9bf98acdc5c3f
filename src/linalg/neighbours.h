/* Exact nearest neighbours, from inner products. */
#pragma once

#include "linalg/bounded_gram.h"
#include "linalg/distributed.h"

typedef enum { METRIC_SQUARED_EUCLIDEAN, METRIC_COSINE } Metric;

/** The distances from some spectra, the queries, to the targets. */
typedef struct {
    Metric metric;
    View targets, queries; /* their data may be NULL if there are `products` */
    const double *target_squares, *query_squares;
    View products; /* targets by queries. If data is NULL, they are computed block by block */
    const Monitor *monitor;
    BoundedGram *bounded; /* if set, it holds the `products`, which may be upper bounds */
} Distances;

/** Gets one query's distances to every target, and may overwrite them. With `bounded` they may be
 * lower bounds, and any that matters must pass through distances_settle. */
typedef void DistanceVisit(void *context, int query, double *distances);
MUST_USE bool distances_scan(const Distances *distances, DistanceVisit *visit, void *context,
                             Error *err);
/** The exact distance, given the value that a visit received. */
double distances_settle(const Distances *distances, int query, ptrdiff_t target, double received);
/** Distances from `query` that are within this of `distance` tie with it. */
double distances_slack(const Distances *distances, int query, double distance);

/** Each query's k nearest targets, in the targets' order. */
typedef struct {
    int *index;      /* laid out like `distance` */
    Matrix distance; /* k by queries */
} Neighbours;

static inline int *neighbours_of(const Neighbours *neighbours, ptrdiff_t query)
{
    return neighbours->index + query * neighbours->distance.rows;
}

MUST_USE bool neighbours_alloc(Neighbours *neighbours, ptrdiff_t k, ptrdiff_t queries, Error *err);
/** Ties go to the lowest index. */
MUST_USE bool neighbours_find(const Distances *distances, int k, Neighbours *neighbours,
                              Error *err);
/** For queries that are this rank's share of the targets: none is its own neighbour. */
MUST_USE bool neighbours_find_others(const Distances *distances, const Distribution *distribution,
                                     int k, Neighbours *neighbours, Error *err);
/** Turns squared distances into distances. */
void neighbours_take_roots(Neighbours *neighbours);
void neighbours_free(Neighbours *neighbours);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Neighbours, neighbours_free)
