/* UMAP's stochastic descent. A map has one column per spectrum. */
#pragma once

#include "core/rng.h"
#include "linalg/graph.h"

/** Moves every point of `map` along a graph whose heaviest edge weighs 1. */
MUST_USE bool umap_arrange(const Graph *graph, int epochs, Rng *rng, const Monitor *monitor,
                           Matrix *map, Error *err);

/** Places new points on a map that stays put. The `distance` of each neighbour is its membership.
 * A point's random stream comes from `seed` and from which its neighbours are. */
MUST_USE bool umap_settle(View map, const Neighbours *members, uint64_t seed,
                          const Monitor *monitor, Matrix *points, Error *err);
