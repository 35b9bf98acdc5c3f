/* Shortest paths through a neighbour graph. */
#pragma once

#include "linalg/graph.h"

/** Collective: `edges`, which every rank has, and if they leave the graph in several `pieces`, also
 * the shortest link between every two. The queries of `distances` are the held nodes. */
MUST_USE bool geodesic_join(const Distances *distances, const Distribution *distribution,
                            Matrix *edges, int *pieces, Error *err);

/** Gets the distances from one origin to every node, and may overwrite them. */
typedef DistanceVisit GeodesicVisit;

/** Visits each query of `entries` in turn: an origin that enters the connected graph at its
 * neighbours. An origin's distances do not depend on the other origins. */
MUST_USE bool geodesic_scan(int nodes, View edges, const Neighbours *entries,
                            const Monitor *monitor, GeodesicVisit *visit, void *context,
                            Error *err);
