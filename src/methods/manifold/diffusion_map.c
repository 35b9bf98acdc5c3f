/* Diffusion maps with variable or fixed bandwidth (Berry and Harlim 2016). */
#include <cblas.h>
#include <math.h>

#include "linalg/dense.h"
#include "linalg/laplacian.h"
#include "methods/manifold/bandwidth.h"
#include "methods/manifold/manifold.h"

enum { NEIGHBOURS, BANDWIDTH };
enum { VARIABLE, FIXED };
static const char *const bandwidths[] = {"variable", "fixed", NULL};

/* The rows of the fit's "kernel". */
enum { NEIGHBOUR_COUNT, EPSILON, DENSITY_EPSILON, DIMENSION, LEAST_RADIUS, KERNEL_ROWS };

static const double CONNECTED_GAP = 1e-10;

/* The kernel at one neighbour count. Rows have an entry per training spectrum. */
typedef struct {
    Neighbours neighbours;
    Density density;
    Tuning tuning;
    Matrix radius, bandwidth;
    Matrix balance; /* c, which weakens the pull of dense regions */
    Matrix scale;   /* s, which makes the generator symmetric */
    Modes modes;
} Kernel;

static void kernel_free(Kernel *kernel)
{
    neighbours_free(&kernel->neighbours);
    matrix_free(&kernel->radius);
    matrix_free(&kernel->bandwidth);
    matrix_free(&kernel->balance);
    matrix_free(&kernel->scale);
    modes_free(&kernel->modes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Kernel, kernel_free)

static bool bandwidths_of(const Fit *fit, const Density *density, const Neighbours *neighbours,
                          Matrix *bandwidth, Error *err)
{
    if (fit->options[BANDWIDTH] == VARIABLE)
        return bandwidth_estimate(density, neighbours, bandwidth, err);
    if (!matrix_alloc(bandwidth, 1, neighbours->distance.cols, err))
        return false;
    for (ptrdiff_t q = 0; q < bandwidth->cols; q++)
        bandwidth->data[q] = 1;
    return true;
}

static bool kernel_tune(const Manifold *m, const Fit *fit, int k, Kernel *kernel, Error *err)
{
    const Neighbours *neighbours = &kernel->neighbours;
    g_auto(Matrix) held = {0};
    kernel_free(kernel);
    return neighbours_find(&m->distances, k, &kernel->neighbours, err)
           && bandwidth_learn(m->distribution, m->count, neighbours, &kernel->radius,
                              &kernel->density, err)
           && bandwidths_of(fit, &kernel->density, neighbours, &held, err)
           && distributed_share(m->distribution, view_of(&held), m->count, &kernel->bandwidth, err)
           && bandwidth_tune(m->distribution, neighbours, kernel->bandwidth.data, &kernel->tuning,
                             err);
}

static bool kernel_graph(const Manifold *m, const Kernel *kernel, Graph *graph, Error *err)
{
    const Neighbours *near = &kernel->neighbours;
    const double *rho = kernel->bandwidth.data;
    g_auto(Matrix) weights = {0};
    if (!matrix_alloc(&weights, near->distance.rows, near->distance.cols, err))
        return false;
    /* A training spectrum has a neighbour at no distance, so nothing is shifted. */
    for (ptrdiff_t c = 0; c < weights.cols; c++)
        bandwidth_kernel(near, c, kernel->tuning.epsilon,
                         rho[distributed_column(m->distribution, c)], rho,
                         matrix_column(&weights, c));
    return graph_from_neighbours(m->distribution, m->count, &(Neighbours){near->index, weights},
                                 fmax, graph, err);
}

/* (factor * rho^power * row sum)^(-1/2) for every node. */
static bool inverse_root_sums(const Graph *g, const double *rho, double factor, int power,
                              Matrix *roots, Error *err)
{
    matrix_free(roots);
    if (!matrix_alloc(roots, 1, g->nodes, err))
        return false;
    for (int c = 0; c < g->held; c++) {
        int j = distributed_column(g->distribution, c);
        double sum = 0;
        for (ptrdiff_t e = g->start[c]; e < g->start[c + 1]; e++)
            sum += g->weight[e];
        roots->data[j] = 1 / sqrt(factor * pow(rho[j], power) * sum);
    }
    return distributed_combine(g->distribution, COMBINE_SUM, roots, err);
}

static bool kernel_solve(const Manifold *m, int count, double gap, Kernel *kernel, Error *err)
{
    const double *rho = kernel->bandwidth.data;
    g_auto(Graph) g = {0};
    if (!kernel_graph(m, kernel, &g, err) || !monitor_continue(m->distances.monitor, err)
        || !inverse_root_sums(&g, rho, 1, -2, &kernel->balance, err))
        return false;
    const double *balance = kernel->balance.data;
    for (int c = 0; c < g.held; c++) {
        double own = balance[distributed_column(m->distribution, c)];
        for (ptrdiff_t e = g.start[c]; e < g.start[c + 1]; e++)
            g.weight[e] *= own * balance[g.target[e]];
    }
    return inverse_root_sums(&g, rho, kernel->tuning.epsilon, 2, &kernel->scale, err)
           && laplacian_modes(&g, kernel->scale.data, count, gap, m->distances.monitor,
                              &kernel->modes, err);
}

/* Doubles the neighbours, and then epsilon, until the graph is connected. */
static bool kernel_connect(const Manifold *m, Fit *fit, Kernel *kernel, Error *err)
{
    int k = (int)fmin(fit->options[NEIGHBOURS], m->count), doublings = 0;
    int count = MIN(fit->components, m->count - 1);
    if (!kernel_tune(m, fit, k, kernel, err) || !kernel_solve(m, count, CONNECTED_GAP, kernel, err))
        return false;
    fit_diagnose(fit, 0, GRAPH_COMPONENTS, kernel->modes.pieces);
    while (kernel->modes.pieces > 1 && k < m->count) {
        k = MIN(2 * k, m->count);
        if (!kernel_tune(m, fit, k, kernel, err)
            || !kernel_solve(m, count, CONNECTED_GAP, kernel, err))
            return false;
    }
    for (bool flat = false; kernel->modes.pieces > 1; doublings++) {
        if (flat)
            return error_set(err, ERROR_NUMERIC, "no bandwidth joins the neighbour graph");
        /* A flat kernel is as connected as it will get, so any second eigenvalue must do. */
        kernel->tuning.epsilon *= 2;
        flat = !(kernel->tuning.epsilon < kernel->tuning.flat);
        if (!kernel_solve(m, count, flat ? 0 : CONNECTED_GAP, kernel, err))
            return false;
    }
    fit_diagnose(fit, 0, BANDWIDTH_DOUBLINGS, doublings);
    return manifold_diagnose(m, &kernel->neighbours, fit, err);
}

static bool kernel_keep(Kernel *kernel, Fit *fit, Error *err)
{
    Modes *modes = &kernel->modes;
    int n = (int)modes->vectors.rows;
    g_auto(Matrix) coordinates = {0}, numbers = {0};
    if (!matrix_alloc(&coordinates, fit->components, n, err)
        || !matrix_alloc(&numbers, KERNEL_ROWS, 1, err))
        return false;
    for (int j = 0; j < modes->vectors.cols; j++) {
        double *v = matrix_column(&modes->vectors, j);
        for (int i = 0; i < n; i++)
            v[i] *= kernel->scale.data[i];
        dense_fix_sign(v, n);
        cblas_daxpy(n, 1 / (cblas_dnrm2(n, v, 1) * sqrt(modes->values.data[j])), v, 1,
                    coordinates.data + j, fit->components);
    }
    embedding_diagnose_dead(fit, (int)modes->vectors.cols);
    numbers.data[NEIGHBOUR_COUNT] = (double)kernel->neighbours.distance.rows;
    numbers.data[EPSILON] = kernel->tuning.epsilon;
    numbers.data[DENSITY_EPSILON] = kernel->density.epsilon;
    numbers.data[DIMENSION] = kernel->density.dimension;
    numbers.data[LEAST_RADIUS] = kernel->density.least_radius;
    fit_put(fit, "coordinates", &coordinates);
    fit_put(fit, "kernel", &numbers);
    fit_put(fit, "radius", &kernel->radius);
    fit_put(fit, "bandwidth", &kernel->bandwidth);
    fit_put(fit, "balance", &kernel->balance);
    return true;
}

/* Nystrom's extension: one step of the diffusion, from the new spectrum to its neighbours. */
static bool diffusion_place(const Fit *fit, Neighbours *neighbours, const Monitor *monitor,
                            Matrix *features, Error *err)
{
    ptrdiff_t n = fit_part(fit, "squares").cols, k = neighbours->distance.rows;
    const double *numbers = fit_part(fit, "kernel").data;
    Density density = {numbers[DENSITY_EPSILON], numbers[DIMENSION], numbers[LEAST_RADIUS], {0}};
    View coordinates = {0}, rho = {0}, balance = {0};
    g_auto(Matrix) own = {0};
    if (!embedding_part(fit, "coordinates", fit->components, n, &coordinates, err)
        || !embedding_part(fit, "radius", 1, n, &density.radius, err)
        || !embedding_part(fit, "bandwidth", 1, n, &rho, err)
        || !embedding_part(fit, "balance", 1, n, &balance, err)
        || !bandwidths_of(fit, &density, neighbours, &own, err) || !monitor_continue(monitor, err))
        return false;
    g_autofree double *weights = g_new(double, k);
    for (ptrdiff_t q = 0; q < features->cols; q++) {
        const int *index = neighbours_of(neighbours, q);
        double *feature = matrix_column(features, q), total = 0;
        bandwidth_kernel(neighbours, q, numbers[EPSILON], own.data[q], rho.data, weights);
        for (ptrdiff_t i = 0; i < k; i++)
            total += weights[i] *= balance.data[index[i]];
        for (ptrdiff_t j = 0; j < features->rows; j++) {
            double sum = 0;
            for (ptrdiff_t i = 0; i < k; i++)
                sum += weights[i] * view_column(coordinates, index[i])[j];
            feature[j] = sum / total;
        }
    }
    return true;
}

static bool diffusion_fit(const Training *train, int k, Fit *fit, Error *err)
{
    (void)k;
    g_auto(Manifold) m = {0};
    g_auto(Kernel) kernel = {0};
    bool ok = manifold_open(train, train->distribution, METRIC_SQUARED_EUCLIDEAN,
                            train->options[NEIGHBOURS], &m, err)
              && kernel_connect(&m, fit, &kernel, err) && kernel_keep(&kernel, fit, err)
              && manifold_keep(&m, diffusion_place, &kernel.neighbours, fit, err);
    return distributed_finish(train->distribution, ok, err);
}

static bool diffusion_transform(const Fit *fit, const Cases *cases, int k, Matrix *features,
                                Error *err)
{
    View numbers = {0};
    return embedding_part(fit, "kernel", KERNEL_ROWS, 1, &numbers, err)
           && manifold_transform(fit, cases, k, METRIC_SQUARED_EUCLIDEAN,
                                 numbers.data[NEIGHBOUR_COUNT], diffusion_place, features, err);
}

static double diffusion_cost(double points, double samples, double k, double iterations)
{
    (void)iterations;
    return manifold_cost(points, samples) + samples * samples * (6e-12 * samples + 4e-9 * k)
           + 1e-5 * samples;
}

const Method method_diffusion_map = {
    .name = "diffusion-map",
    .title = "diffusion map",
    .reference = "Berry T, Harlim J (2016). Variable bandwidth diffusion kernels. Applied and "
                 "Computational Harmonic Analysis 40(1):68-96.",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC | NESTED_IN_K | USES_GRAM | GRAM_SUFFICES | KEEPS_SPECTRA
              | DISTRIBUTES,
    .options = {{.name = "neighbours",
                 .fallback = 64,
                 .low = 2,
                 .high = 1e6,
                 .whole = true,
                 .help = "The nearest spectra that each diffuses to, counting itself"},
                {.name = "bandwidth",
                 .high = 1,
                 .whole = true,
                 .choices = bandwidths,
                 .help = "Whether the kernel widens where spectra are sparse"}},
    .cost = diffusion_cost,
    .fit = diffusion_fit,
    .transform = diffusion_transform,
};
