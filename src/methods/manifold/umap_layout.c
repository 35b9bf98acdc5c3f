#include "methods/manifold/umap_layout.h"

#include "kernels/forces.h"

enum { SETTLING_EPOCHS = 100 };
static const double SETTLING_RATE = 0.25;

static bool forces_alloc(Forces *f, ptrdiff_t dimensions, Error *err)
{
    return matrix_alloc(&f->head, FORCE_BATCH, dimensions, err)
           && matrix_alloc(&f->push, FORCE_BATCH, dimensions, err)
           && matrix_alloc(&f->pull, FORCE_BATCH, dimensions, err)
           && matrix_alloc(&f->gap, FORCE_BATCH, dimensions, err);
}

static void forces_free(Forces *f)
{
    matrix_free(&f->head);
    matrix_free(&f->push);
    matrix_free(&f->pull);
    matrix_free(&f->gap);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forces, forces_free)

/* An edge is visited in a share of the epochs equal to its weight. */
static bool is_due(double weight, int epoch)
{
    return (int)(epoch * weight) > (int)((epoch - 1) * weight);
}

static double rate_at(int epoch, int epochs)
{
    return 1 - (epoch - 1.) / epochs;
}

typedef struct {
    int head, tail;
    double weight;
} Edge;

/* In random order, so that the edges of a batch seldom share a point. */
static Edge *shuffled_edges(const Graph *g, Rng *rng)
{
    Edge *edges = g_new0(Edge, g->start[g->nodes]);
    for (int v = 0; v < g->nodes; v++)
        for (ptrdiff_t e = g->start[v]; e < g->start[v + 1]; e++) {
            int other = rng_below(rng, (int)e + 1);
            edges[e] = edges[other];
            edges[other] = (Edge){v, g->target[e], g->weight[e]};
        }
    return edges;
}

/* All edges of a batch see the map as it was before the batch, and their moves add up. */
static void visit_batch(const Edge *batch, int count, double rate, Rng *rng, Forces *f, Matrix *map)
{
    ptrdiff_t k = map->rows;
    int n = (int)map->cols;
    Rng stream = *rng; /* stays in a register */
    for (int row = 0; row < count; row++) {
        f->rate[row] = rate;
        f->partner[0][row] = batch[row].tail;
        for (int turn = 1; turn <= FORCE_REPELLERS; turn++) {
            int other = rng_below(&stream, n - 1);
            f->partner[turn][row] = other + (other >= batch[row].head);
        }
        for (ptrdiff_t c = 0; c < k; c++)
            f->head.data[c * FORCE_BATCH + row] = matrix_column(map, batch[row].head)[c];
    }
    *rng = stream;
    DISPATCH(forces_apply)(view_of(map), f);
    for (int row = 0; row < count; row++) {
        double *head = matrix_column(map, batch[row].head);
        double *tail = matrix_column(map, batch[row].tail);
        for (ptrdiff_t c = 0; c < k; c++) {
            head[c] += f->push.data[c * FORCE_BATCH + row];
            tail[c] -= f->pull.data[c * FORCE_BATCH + row];
        }
    }
}

bool umap_arrange(const Graph *graph, int epochs, Rng *rng, const Monitor *monitor, Matrix *map,
                  Error *err)
{
    g_auto(Forces) forces = {0};
    if (!forces_alloc(&forces, map->rows, err))
        return false;
    g_autofree Edge *edges = shuffled_edges(graph, rng);
    ptrdiff_t total = graph->start[graph->nodes];
    /* On a small map, a full batch would move most points several times at once. */
    int limit = CLAMP(graph->nodes / 4, 1, FORCE_BATCH);
    for (int epoch = 1; epoch <= epochs; epoch++) {
        if (!monitor_continue(monitor, err))
            return false;
        Edge batch[FORCE_BATCH];
        int count = 0;
        for (ptrdiff_t e = 0; e < total; e++) {
            batch[count] = edges[e];
            count += is_due(edges[e].weight, epoch);
            if (count == limit || (e == total - 1 && count > 0)) {
                visit_batch(batch, count, rate_at(epoch, epochs), rng, &forces, map);
                count = 0;
            }
        }
    }
    return true;
}

static void start_at_mean(View map, const Neighbours *members, ptrdiff_t point, int row, Forces *f)
{
    const double *weight = matrix_column(&members->distance, point);
    for (ptrdiff_t c = 0; c < map.rows; c++) {
        double sum = 0, total = 0;
        for (ptrdiff_t i = 0; i < members->distance.rows; i++) {
            sum += weight[i] * view_column(map, neighbours_of(members, point)[i])[c];
            total += weight[i];
        }
        matrix_column(&f->head, c)[row] = sum / total;
    }
}

/* A new point's progress through its own edges and epochs. */
typedef struct {
    Rng rng;
    int epoch, next;
} Walker;

/* Sets the row to the point's next due edge; false, with no step size, once there is none. */
static bool next_edge(const Neighbours *members, ptrdiff_t point, int nodes, Walker *w, int row,
                      Forces *f)
{
    const double *weight = matrix_column(&members->distance, point);
    f->rate[row] = 0;
    for (; w->epoch <= SETTLING_EPOCHS; w->epoch++, w->next = 0)
        while (w->next < members->distance.rows) {
            int i = w->next++;
            if (!is_due(weight[i], w->epoch))
                continue;
            f->rate[row] = SETTLING_RATE * rate_at(w->epoch, SETTLING_EPOCHS);
            f->partner[0][row] = neighbours_of(members, point)[i];
            for (int turn = 1; turn <= FORCE_REPELLERS; turn++)
                f->partner[turn][row] = rng_below(&w->rng, nodes);
            return true;
        }
    return false;
}

static void settle_batch(View map, const Neighbours *members, uint64_t seed, ptrdiff_t first,
                         Forces *f, Matrix *points)
{
    int count = (int)MIN(FORCE_BATCH, points->cols - first);
    Walker walker[FORCE_BATCH];
    for (int row = 0; row < count; row++) {
        size_t size = sizeof(int) * members->distance.rows;
        walker[row] =
            (Walker){rng_from_bytes(seed, neighbours_of(members, first + row), size), 1, 0};
        start_at_mean(map, members, first + row, row, f);
    }
    for (bool moving = true; moving;) {
        moving = false;
        for (int row = 0; row < count; row++)
            moving |= next_edge(members, first + row, (int)map.cols, &walker[row], row, f);
        DISPATCH(forces_apply)(map, f);
    }
    for (int row = 0; row < count; row++)
        for (ptrdiff_t c = 0; c < map.rows; c++)
            matrix_column(points, first + row)[c] = matrix_column(&f->head, c)[row];
}

bool umap_settle(View map, const Neighbours *members, uint64_t seed, const Monitor *monitor,
                 Matrix *points, Error *err)
{
    g_auto(Forces) forces = {0};
    if (!forces_alloc(&forces, map.rows, err))
        return false;
    for (ptrdiff_t first = 0; first < points->cols; first += FORCE_BATCH) {
        if (!monitor_continue(monitor, err))
            return false;
        settle_batch(map, members, seed, first, &forces, points);
    }
    return true;
}
