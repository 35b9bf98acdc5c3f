/* Uniform manifold approximation and projection (McInnes, Healy and Melville 2018). */
#include <math.h>

#include "linalg/dense.h"
#include "methods/manifold/manifold.h"
#include "methods/manifold/umap_layout.h"
#include "methods/projection/principal.h"

enum { NEIGHBOURS, METRIC };
static const char *const metrics[] = {"euclidean", "cosine", NULL};

enum { BISECTIONS = 64, LAZY_STEPS = 12 };
static const double MAP_WIDTH = 10;

static Metric metric_of(const double *options)
{
    return options[METRIC] == 0 ? METRIC_SQUARED_EUCLIDEAN : METRIC_COSINE;
}

static double membership(double distance, double rho, double sigma)
{
    return distance > rho ? exp((rho - distance) / sigma) : 1;
}

/* The sigma at which the memberships of all but the nearest neighbour sum to log2(k). */
static double find_sigma(const double *distance, ptrdiff_t k, double rho)
{
    double mean = 0, nearest = INFINITY;
    for (ptrdiff_t i = 0; i < k; i++) {
        mean += distance[i] / (double)k;
        nearest = fmin(nearest, distance[i]);
    }
    double low = 0, high = INFINITY, sigma = mean, least = 1e-3 * mean;
    for (int step = 0; step < BISECTIONS && high > least; step++) {
        double excess = -membership(nearest, rho, sigma) - log2((double)k);
        for (ptrdiff_t i = 0; i < k; i++)
            excess += membership(distance[i], rho, sigma);
        if (fabs(excess) < 1e-5)
            break;
        *(excess > 0 ? &high : &low) = sigma;
        sigma = isinf(high) ? 2 * sigma : (low + high) / 2;
    }
    return fmax(sigma, least);
}

/* Turns the distances into memberships. In the training graph a point's nearest distinct neighbour
 * is a full member, and the point itself none. */
static void to_memberships(Metric metric, bool training, Neighbours *neighbours)
{
    ptrdiff_t k = neighbours->distance.rows;
    if (metric == METRIC_SQUARED_EUCLIDEAN)
        neighbours_take_roots(neighbours);
    for (ptrdiff_t j = 0; j < neighbours->distance.cols; j++) {
        double *distance = matrix_column(&neighbours->distance, j), rho = 0;
        for (ptrdiff_t i = 0; training && i < k; i++)
            if (distance[i] > 0 && (rho == 0 || distance[i] < rho))
                rho = distance[i];
        double sigma = find_sigma(distance, k, rho);
        for (ptrdiff_t i = 0; i < k; i++) {
            bool itself = training && neighbours_of(neighbours, j)[i] == j;
            distance[i] = itself ? 0 : membership(distance[i], rho, sigma);
        }
    }
}

static double fuzzy_union(double a, double b)
{
    return fmax(a, b) + fmin(a, b) * (1 - fmax(a, b)); /* exactly 1 if either is */
}

/* Every point has an edge of weight 1, so the weights need no scaling. */
static bool build_graph(const Manifold *m, const Neighbours *neighbours, Graph *graph, Fit *fit,
                        Error *err)
{
    g_auto(Matrix) weights = {0}, edges = {0};
    if (!matrix_copy(view_of(&neighbours->distance), &weights, err))
        return false;
    Neighbours members = {neighbours->index, weights};
    to_memberships(metric_of(fit->options), true, &members);
    if (!graph_from_neighbours(NULL, m->count, &members, fuzzy_union, graph, err)
        || !matrix_alloc(&edges, EDGE_ROWS, graph->start[m->count], err))
        return false;
    edges.cols = 0;
    for (int v = 0; v < m->count; v++)
        for (ptrdiff_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            if (graph->target[e] > v) {
                double *edge = matrix_column(&edges, edges.cols++);
                edge[EDGE_FROM] = v;
                edge[EDGE_TO] = graph->target[e];
                edge[EDGE_WEIGHT] = graph->weight[e];
            }
    fit_put(fit, "edges", &edges);
    return true;
}

/* Several steps of the lazy walk (I + A) / 2. It has the eigenvectors of the normalised weights A,
 * in the same order, and wider gaps between the leading ones. */
static bool apply_walk(void *context, View x, Matrix *product, Error *err)
{
    g_auto(Matrix) step = {0};
    if (!matrix_alloc(&step, x.rows, x.cols, err))
        return false;
    matrix_assign(product, x);
    for (int s = 0; s < LAZY_STEPS; s++) {
        if (!graph_multiply(context, view_of(product), &step, err))
            return false;
        for (ptrdiff_t i = 0; i < x.rows * x.cols; i++)
            product->data[i] = (product->data[i] + step.data[i]) / 2;
    }
    return true;
}

/* The first `count` eigenvectors of the normalised Laplacian, to the few digits a start needs. */
static bool spectral_axes(const Graph *graph, int count, const Monitor *monitor, Matrix *axes,
                          Error *err)
{
    g_auto(Matrix) degree = {0}, weights = {0}, values = {0};
    if (!matrix_alloc(&degree, graph->nodes, 1, err)
        || !matrix_alloc(&weights, graph->start[graph->nodes], 1, err))
        return false;
    for (int v = 0; v < graph->nodes; v++)
        for (ptrdiff_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            degree.data[v] += graph->weight[e];
    for (int v = 0; v < graph->nodes; v++)
        for (ptrdiff_t e = graph->start[v]; e < graph->start[v + 1]; e++)
            weights.data[e] =
                graph->weight[e] / sqrt(degree.data[v] * degree.data[graph->target[e]]);
    Graph normalised = *graph;
    normalised.weight = weights.data;
    Operator op = {graph->nodes, apply_walk, NULL, &normalised, .tolerance = 1e-5};
    return krylov_leading(&op, count, monitor, &values, axes, err);
}

/* Each axis, stretched over the map's width. Rows of the map beyond them stay zero. */
static void stretch_axes(View axes, Fit *fit, Matrix *map)
{
    for (ptrdiff_t c = 0; c < axes.cols; c++) {
        const double *axis = view_column(axes, c);
        double low = INFINITY, high = -INFINITY;
        for (ptrdiff_t i = 0; i < axes.rows; i++) {
            low = fmin(low, axis[i]);
            high = fmax(high, axis[i]);
        }
        for (ptrdiff_t i = 0; high > low && i < axes.rows; i++)
            matrix_column(map, i)[c] = MAP_WIDTH * (axis[i] - low) / (high - low);
    }
    embedding_diagnose_dead(fit, (int)axes.cols);
}

static bool start_from_pca(const Training *train, const Manifold *m, Fit *fit, Matrix *map,
                           Error *err)
{
    Training seen = {
        .spectra = train->spectra, .gram = m->distances.products, .monitor = train->monitor};
    if (seen.gram.data)
        seen.spectra.data = NULL;
    g_auto(Principal) p = {0};
    if (!principal_fit(&seen, fit->components, &p, err))
        return false;
    for (int c = 0; c < p.alive; c++)
        dense_fix_sign(matrix_column(&p.scores, c), m->count);
    stretch_axes(view_columns(view_of(&p.scores), 0, p.alive), fit, map);
    return true;
}

static bool start_map(const Training *train, const Manifold *m, const Graph *graph, Fit *fit,
                      Matrix *map, Error *err)
{
    int pieces = 0, count = MIN(fit->components + 1, m->count);
    if (!matrix_alloc(map, fit->components, m->count, err)
        || !graph_pieces(graph, 0, NULL, &pieces, err))
        return false;
    fit_diagnose(fit, 0, GRAPH_COMPONENTS, pieces);
    if (pieces > 1)
        return start_from_pca(train, m, fit, map, err);
    g_auto(Matrix) axes = {0};
    if (!spectral_axes(graph, count, train->monitor, &axes, err))
        return false;
    stretch_axes(view_columns(view_of(&axes), 1, count - 1), fit, map);
    return true;
}

static bool umap_place(const Fit *fit, Neighbours *neighbours, const Monitor *monitor,
                       Matrix *features, Error *err)
{
    View squares = fit_part(fit, "squares"), map = {0}, seed = {0};
    if (!embedding_part(fit, "coordinates", features->rows, squares.cols, &map, err)
        || !embedding_part(fit, "seed", 1, 1, &seed, err))
        return false;
    to_memberships(metric_of(fit->options), false, neighbours);
    return umap_settle(map, neighbours, rng_from_bytes(0, seed.data, sizeof(double)).state, monitor,
                       features, err);
}

static bool umap_fit(const Training *train, int k, Fit *fit, Error *err)
{
    (void)k;
    g_auto(Manifold) m = {0};
    g_auto(Neighbours) neighbours = {0};
    g_auto(Graph) graph = {0};
    g_auto(Matrix) map = {0}, seed = {0};
    if (!manifold_open(train, NULL, metric_of(train->options), train->options[NEIGHBOURS], &m, err)
        || !neighbours_find(&m.distances, (int)fmin(train->options[NEIGHBOURS], m.count),
                            &neighbours, err)
        || !manifold_diagnose(&m, &neighbours, fit, err)
        || !build_graph(&m, &neighbours, &graph, fit, err)
        || !start_map(train, &m, &graph, fit, &map, err)
        || !umap_arrange(&graph, train->iterations, train->rng, train->monitor, &map, err)
        || !matrix_alloc(&seed, 1, 1, err))
        return false;
    seed.data[0] = rng_uniform(train->rng);
    fit_diagnose(fit, 0, ITERATIONS_RUN, train->iterations);
    fit_put(fit, "coordinates", &map);
    fit_put(fit, "seed", &seed);
    return manifold_keep(&m, umap_place, &neighbours, fit, err);
}

static bool umap_transform(const Fit *fit, const Cases *cases, int k, Matrix *features, Error *err)
{
    return manifold_transform(fit, cases, k, metric_of(fit->options), fit->options[NEIGHBOURS],
                              umap_place, features, err);
}

static double umap_cost(double points, double samples, double k, double iterations)
{
    return manifold_cost(points, samples) + samples * (iterations + 100) * (5e-8 + 1.5e-8 * k);
}

const Method method_umap = {
    .name = "umap",
    .title = "uniform manifold approximation and projection",
    .reference = "McInnes L, Healy J, Melville J (2018). UMAP: uniform manifold approximation and "
                 "projection for dimension reduction. arXiv:1802.03426.",
    .version = 1,
    .traits = SIGNED | USES_GRAM | GRAM_SUFFICES | KEEPS_SPECTRA | FREE_ORIGIN,
    .iterations = 500,
    .options = {{.name = "neighbours",
                 .fallback = 5,
                 .low = 2,
                 .high = 1e6,
                 .whole = true,
                 .help = "The nearest spectra that each is joined to, counting itself"},
                {.name = "metric",
                 .high = 1,
                 .whole = true,
                 .choices = metrics,
                 .help = "The distance between spectra; cosine means 1 - cosine"}},
    .cost = umap_cost,
    .fit = umap_fit,
    .transform = umap_transform,
};
