/* Isomap (Tenenbaum, de Silva and Langford 2000): classical scaling of the shortest paths through
 * the neighbour graph. The fit keeps the graph, not the n by n geodesics. */
#include <math.h>

#include "kernels/project.h"
#include "linalg/eigen.h"
#include "linalg/geodesic.h"
#include "methods/manifold/manifold.h"

enum { NEIGHBOURS };

static void halve_squares(const double *geodesics, ptrdiff_t n, double *to)
{
    for (ptrdiff_t i = 0; i < n; i++)
        to[i] = -0.5 * geodesics[i] * geodesics[i];
}

static void keep_column(void *context, int held, double *geodesics)
{
    Matrix *columns = context;
    halve_squares(geodesics, columns->rows, matrix_column(columns, held));
}

/* The first training spectrum at no distance from a case, whose geodesics the case shares; or -1.
 */
static int twin_of(const Neighbours *neighbours, ptrdiff_t query)
{
    for (ptrdiff_t i = 0; i < neighbours->distance.rows; i++)
        if (matrix_column(&neighbours->distance, query)[i] == 0)
            return neighbours_of(neighbours, query)[i];
    return -1;
}

/* Each held spectrum, as an origin that enters the graph at its own node, or at that of its first
 * copy: copies must be projected to the same bits. */
static bool own_nodes(const Distribution *distribution, const Neighbours *others, Neighbours *own,
                      Error *err)
{
    if (!neighbours_alloc(own, 1, others->distance.cols, err))
        return false;
    for (ptrdiff_t c = 0; c < own->distance.cols; c++) {
        int node = distributed_column(distribution, c), twin = twin_of(others, c);
        own->index[c] = twin >= 0 && twin < node ? twin : node;
    }
    return true;
}

static bool build_graph(const Manifold *m, double wanted, Fit *fit, Matrix *edges, Neighbours *own,
                        Error *err)
{
    g_auto(Neighbours) neighbours = {0};
    int k = (int)fmin(wanted, m->count - 1), pieces = 0;
    if (!neighbours_find_others(&m->distances, m->distribution, k, &neighbours, err)
        || !manifold_diagnose(m, &neighbours, fit, err)
        || !own_nodes(m->distribution, &neighbours, own, err))
        return false;
    neighbours_take_roots(&neighbours);
    if (!graph_list_edges(m->distribution, &neighbours, 0, m->count, edges, err)
        || !geodesic_join(&m->distances, m->distribution, edges, &pieces, err))
        return false;
    fit_diagnose(fit, 0, GRAPH_COMPONENTS, pieces);
    return true;
}

static bool scale_classically(const Manifold *m, View edges, const Neighbours *own, Fit *fit,
                              Error *err)
{
    int n = m->count, k = fit->components;
    const Monitor *monitor = m->distances.monitor;
    g_auto(Matrix) columns = {0}, means = {0}, values = {0}, axes = {0}, coordinates = {0};
    if (!matrix_alloc_unset(&columns, n, own->distance.cols, err)
        || !geodesic_scan(n, edges, own, monitor, keep_column, &columns, err)
        || !embedding_centre(m->distribution, &columns, &means, err)
        || !eigen_leading_distributed(m->distribution, view_of(&columns), k, monitor, &values,
                                      &axes, err)
        || !matrix_alloc(&coordinates, k, n, err))
        return false;
    int alive = embedding_alive(&values, 0);
    embedding_diagnose_dead(fit, alive);
    embedding_dual_axes(&values, alive, &axes);
    for (int j = 0; j < alive; j++)
        for (int i = 0; i < n; i++)
            matrix_column(&coordinates, i)[j] = values.data[j] * matrix_column(&axes, j)[i];
    fit_put(fit, "coordinates", &coordinates);
    fit_put(fit, "axes", &axes);
    fit_put(fit, "mean", &means);
    return true;
}

typedef struct {
    View coordinates, axes, mean, edges;
    Matrix *features;
    const int *cases; /* the column of `features` for each origin */
} Placer;

static bool placer_open(const Fit *fit, Placer *p, Error *err)
{
    if (!embedding_part(fit, "squares", 1, ANY_SIZE, &p->mean, err))
        return false;
    ptrdiff_t n = p->mean.cols;
    if (!embedding_part(fit, "coordinates", fit->components, n, &p->coordinates, err)
        || !embedding_part(fit, "axes", n, fit->components, &p->axes, err)
        || !embedding_part(fit, "mean", n, 1, &p->mean, err)
        || !embedding_part(fit, "edges", EDGE_ROWS, ANY_SIZE, &p->edges, err))
        return false;
    for (ptrdiff_t e = 0; e < p->edges.cols; e++) {
        const double *edge = view_column(p->edges, e);
        if (!(edge[EDGE_FROM] >= 0 && edge[EDGE_FROM] < (double)n && edge[EDGE_TO] >= 0
              && edge[EDGE_TO] < (double)n && edge[EDGE_WEIGHT] >= 0))
            return error_set(err, ERROR_INPUT, "the model's edge %td is impossible", e + 1);
    }
    return true;
}

static void project_column(void *context, int origin, double *geodesics)
{
    const Placer *p = context;
    ptrdiff_t n = p->axes.rows, k = p->features->rows;
    Matrix feature = {matrix_column(p->features, p->cases[origin]), k, 1, k};
    halve_squares(geodesics, n, geodesics);
    View halved = {geodesics, n, 1, n};
    DISPATCH(project_into)(view_columns(p->axes, 0, k), p->mean.data, halved, &feature);
}

static bool isomap_place(const Fit *fit, Neighbours *neighbours, const Monitor *monitor,
                         Matrix *features, Error *err)
{
    g_autofree int *cases = g_new(int, features->cols);
    Placer p = {.features = features, .cases = cases};
    if (!placer_open(fit, &p, err))
        return false;
    neighbours_take_roots(neighbours);
    Neighbours rest = *neighbours; /* those without a twin, moved to the front */
    rest.distance.cols = 0;
    for (int j = 0; j < features->cols; j++) {
        int twin = twin_of(neighbours, j);
        if (twin >= 0) {
            for (ptrdiff_t i = 0; i < features->rows; i++)
                matrix_column(features, j)[i] = view_column(p.coordinates, twin)[i];
            continue;
        }
        ptrdiff_t to = rest.distance.cols++;
        cases[to] = j;
        for (ptrdiff_t i = 0; i < rest.distance.rows; i++) {
            neighbours_of(&rest, to)[i] = neighbours_of(neighbours, j)[i];
            matrix_column(&rest.distance, to)[i] = matrix_column(&neighbours->distance, j)[i];
        }
    }
    return rest.distance.cols == 0
           || geodesic_scan((int)p.axes.rows, p.edges, &rest, monitor, project_column, &p, err);
}

static bool embed(const Training *train, Fit *fit, Error *err)
{
    g_auto(Manifold) m = {0};
    g_auto(Neighbours) own = {0};
    g_auto(Matrix) edges = {0};
    if (!manifold_open(train, train->distribution, METRIC_SQUARED_EUCLIDEAN,
                       train->options[NEIGHBOURS], &m, err)
        || !build_graph(&m, train->options[NEIGHBOURS], fit, &edges, &own, err))
        return false;
    matrix_free(&m.gram.products); /* makes room for the geodesics */
    if (!scale_classically(&m, view_of(&edges), &own, fit, err))
        return false;
    fit_put(fit, "edges", &edges);
    return manifold_keep(&m, isomap_place, &own, fit, err);
}

static bool isomap_fit(const Training *train, int k, Fit *fit, Error *err)
{
    (void)k;
    return distributed_finish(train->distribution, embed(train, fit, err), err);
}

static bool isomap_transform(const Fit *fit, const Cases *cases, int k, Matrix *features,
                             Error *err)
{
    return manifold_transform(fit, cases, k, METRIC_SQUARED_EUCLIDEAN, fit->options[NEIGHBOURS],
                              isomap_place, features, err);
}

static double isomap_cost(double points, double samples, double k, double iterations)
{
    (void)iterations;
    return manifold_cost(points, samples) + samples * samples * (1e-8 + 2e-9 * k);
}

const Method method_isomap = {
    .name = "isomap",
    .title = "Isomap",
    .reference = "Tenenbaum JB, de Silva V, Langford JC (2000). A global geometric framework for "
                 "nonlinear dimensionality reduction. Science 290(5500):2319-2323.",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC | NESTED_IN_K | USES_GRAM | GRAM_SUFFICES | KEEPS_SPECTRA
              | DISTRIBUTES,
    .options = {{.name = "neighbours",
                 .fallback = 5,
                 .low = 1,
                 .high = 1e6,
                 .whole = true,
                 .help = "The nearest other spectra that each is joined to"}},
    .squares = 1.1,
    .cost = isomap_cost,
    .fit = isomap_fit,
    .transform = isomap_transform,
};
