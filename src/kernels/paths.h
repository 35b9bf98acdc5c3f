/* Shortest paths from several origins at once. */
#pragma once

#include <stddef.h>

#include "kernels/isa.h"

enum { PATH_ORIGINS = 32 };
#define PATH_UNREACHED 1e300

/** An undirected graph, and the state of a search on it. */
typedef struct {
    int nodes;
    const ptrdiff_t *start; /* node v's edges are start[v] up to start[v + 1] */
    const int *target;
    const double *length;
    double *distance; /* PATH_ORIGINS per node */
    bool *stale;      /* per node: a neighbour's distance has fallen since it last looked */
} Paths;

/** Lowers the distances until no node is stale. Fastest when neighbours have close numbers. */
KERNEL(void, paths_relax, (const Paths *paths));
