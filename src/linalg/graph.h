/* Undirected weighted graphs. Under a Distribution, a rank has the edges of the nodes that it
 * holds. */
#pragma once

#include "linalg/neighbours.h"

/** The rows of a matrix that lists edges, one per column. */
enum { EDGE_FROM, EDGE_TO, EDGE_WEIGHT, EDGE_ROWS };

typedef struct {
    const Distribution *distribution;
    int nodes, held;
    ptrdiff_t *start; /* held node c's edges are start[c] up to start[c + 1] */
    int *target;
    double *weight;
} Graph;

/** The weight of an edge that is listed twice. */
typedef double Merge(double a, double b);

/** A whole graph. An edge listed twice takes the lesser weight. */
MUST_USE bool graph_from_edges(int nodes, View edges, Graph *graph, Error *err);
/** Collective: the edges from nodes `first` to `first + count` to their neighbours, on every rank.
 * `neighbours` are those of the held nodes. */
MUST_USE bool graph_list_edges(const Distribution *distribution, const Neighbours *neighbours,
                               int first, int count, Matrix *edges, Error *err);
/** Collective: joins each node to its neighbours, with their `distance` as the weight. */
MUST_USE bool graph_from_neighbours(const Distribution *distribution, int nodes,
                                    const Neighbours *neighbours, Merge *merge, Graph *graph,
                                    Error *err);

/** Collective: counts the pieces that edges heavier than `negligible` join. `piece`, if not NULL,
 * gets each node's, numbered in order of first appearance. */
MUST_USE bool graph_pieces(const Graph *graph, double negligible, int *piece, int *count,
                           Error *err);
/** Collective: the weight matrix times `x`, into a matrix of that shape. */
MUST_USE bool graph_multiply(const Graph *graph, View x, Matrix *product, Error *err);

void graph_free(Graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Graph, graph_free)
