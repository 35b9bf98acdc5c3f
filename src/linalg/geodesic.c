#include "linalg/geodesic.h"

#include <math.h>

#include "kernels/paths.h"

/* The shortest link between each pair of pieces. */
typedef struct {
    const Distances *distances;
    const Distribution *distribution;
    const int *piece;
    Matrix square, slack; /* its squared length, and what would tie with that */
    Matrix ends;          /* later piece's node * nodes + earlier piece's node */
} Links;

static ptrdiff_t pair_index(ptrdiff_t earlier, ptrdiff_t later)
{
    return later * (later - 1) / 2 + earlier;
}

static void links_free(Links *links)
{
    matrix_free(&links->square);
    matrix_free(&links->slack);
    matrix_free(&links->ends);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Links, links_free)

static void offer_links(void *context, int query, double *square)
{
    Links *links = context;
    ptrdiff_t n = links->distances->targets.cols,
              node = distributed_column(links->distribution, query);
    int own = links->piece[node];
    for (ptrdiff_t i = 0; i < n; i++) {
        ptrdiff_t pair = pair_index(links->piece[i], own);
        if (links->piece[i] >= own)
            continue;
        double to_beat = links->square.data[pair] - links->slack.data[pair];
        if (square[i] < to_beat)
            square[i] = distances_settle(links->distances, query, i, square[i]);
        if (square[i] < to_beat) {
            links->square.data[pair] = square[i];
            links->slack.data[pair] = distances_slack(links->distances, query, square[i]);
            links->ends.data[pair] = (double)(node * n + i);
        }
    }
}

static bool find_links(Links *links, ptrdiff_t pairs, Error *err)
{
    g_auto(Matrix) own = {0};
    if (!matrix_alloc(&links->square, pairs, 1, err) || !matrix_alloc(&links->slack, pairs, 1, err)
        || !matrix_alloc(&links->ends, pairs, 1, err))
        return false;
    for (ptrdiff_t pair = 0; pair < pairs; pair++)
        links->square.data[pair] = INFINITY;
    if (!distances_scan(links->distances, offer_links, links, err)
        || !matrix_copy(view_of(&links->square), &own, err)
        || !distributed_combine(links->distribution, COMBINE_LEAST, &links->square, err))
        return false;
    for (ptrdiff_t pair = 0; pair < pairs; pair++)
        if (own.data[pair] > links->square.data[pair] + links->slack.data[pair])
            links->ends.data[pair] = INFINITY;
    return distributed_combine(links->distribution, COMBINE_LEAST, &links->ends, err);
}

bool geodesic_join(const Distances *distances, const Distribution *distribution, Matrix *edges,
                   int *pieces, Error *err)
{
    int n = (int)distances->targets.cols;
    g_autofree int *piece = g_new(int, n);
    g_auto(Graph) graph = {0};
    if (!graph_from_edges(n, view_of(edges), &graph, err)
        || !graph_pieces(&graph, -1, piece, pieces, err))
        return false;
    if (*pieces == 1)
        return true;
    ptrdiff_t pairs = pair_index(0, *pieces);
    g_auto(Links) links = {.distances = distances, .distribution = distribution, .piece = piece};
    g_auto(Matrix) joined = {0};
    if (!find_links(&links, pairs, err)
        || !matrix_alloc(&joined, EDGE_ROWS, edges->cols + pairs, err))
        return false;
    matrix_assign(&joined, view_of(edges));
    for (ptrdiff_t pair = 0; pair < pairs; pair++) {
        double *edge = matrix_column(&joined, edges->cols + pair);
        edge[EDGE_TO] = fmod(links.ends.data[pair], n);
        edge[EDGE_FROM] = (links.ends.data[pair] - edge[EDGE_TO]) / n;
        edge[EDGE_WEIGHT] = sqrt(links.square.data[pair]);
    }
    matrix_free(edges);
    *edges = matrix_steal(&joined);
    return true;
}

/* Each node's place in a breadth-first walk, along which one sweep carries a distance far. */
static void walk_order(const Graph *g, int *place)
{
    g_autofree int *queue = g_new0(int, g->nodes);
    for (int v = 0; v < g->nodes; v++)
        place[v] = -1;
    for (int root = 0, head = 0, tail = 0; root < g->nodes; root++) {
        if (place[root] < 0)
            queue[place[root] = tail++] = root;
        for (; head < tail; head++)
            for (ptrdiff_t e = g->start[queue[head]]; e < g->start[queue[head] + 1]; e++)
                if (place[g->target[e]] < 0)
                    queue[place[g->target[e]] = tail++] = g->target[e];
    }
}

static bool graph_in_walk_order(int nodes, View edges, int *place, Graph *graph, Error *err)
{
    g_auto(Graph) given = {0};
    g_auto(Matrix) renumbered = {0};
    if (!graph_from_edges(nodes, edges, &given, err) || !matrix_copy(edges, &renumbered, err))
        return false;
    walk_order(&given, place);
    for (ptrdiff_t e = 0; e < edges.cols; e++)
        for (int end = EDGE_FROM; end <= EDGE_TO; end++)
            matrix_column(&renumbered, e)[end] = place[(int)view_column(edges, e)[end]];
    return graph_from_edges(nodes, view_of(&renumbered), graph, err);
}

static void enter(const Paths *paths, const int *place, const Neighbours *entries, int first,
                  int count)
{
    for (ptrdiff_t i = 0; i < (ptrdiff_t)paths->nodes * PATH_ORIGINS; i++)
        paths->distance[i] = PATH_UNREACHED;
    for (int lane = 0; lane < count; lane++)
        for (ptrdiff_t i = 0; i < entries->distance.rows; i++) {
            ptrdiff_t v = place[neighbours_of(entries, first + lane)[i]];
            paths->distance[v * PATH_ORIGINS + lane] =
                matrix_column(&entries->distance, first + lane)[i];
            for (ptrdiff_t e = paths->start[v]; e < paths->start[v + 1]; e++)
                paths->stale[paths->target[e]] = true;
        }
}

bool geodesic_scan(int nodes, View edges, const Neighbours *entries, const Monitor *monitor,
                   GeodesicVisit *visit, void *context, Error *err)
{
    g_autofree int *place = g_new0(int, nodes);
    g_autofree bool *stale = g_new0(bool, nodes);
    g_auto(Graph) graph = {0};
    g_auto(Matrix) lanes = {0}, columns = {0};
    if (!graph_in_walk_order(nodes, edges, place, &graph, err)
        || !matrix_alloc(&lanes, PATH_ORIGINS, nodes, err)
        || !matrix_alloc(&columns, nodes, PATH_ORIGINS, err))
        return false;
    Paths paths = {nodes, graph.start, graph.target, graph.weight, lanes.data, stale};
    for (int first = 0; first < entries->distance.cols; first += PATH_ORIGINS) {
        int count = (int)MIN(PATH_ORIGINS, entries->distance.cols - first);
        if (!monitor_continue(monitor, err))
            return false;
        enter(&paths, place, entries, first, count);
        DISPATCH(paths_relax)(&paths);
        for (int v = 0; v < nodes; v++)
            for (int lane = 0; lane < count; lane++)
                matrix_column(&columns, lane)[v] = matrix_column(&lanes, place[v])[lane];
        for (int lane = 0; lane < count; lane++)
            visit(context, first + lane, matrix_column(&columns, lane));
    }
    return true;
}
