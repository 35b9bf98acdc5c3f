#include "linalg/kmeans.h"

#include <cblas.h>
#include <string.h>

#include "kernels/project.h"
#include "linalg/conditioning.h"
#include "linalg/dense.h"

enum { MOST_STEPS = 300, COLUMNS_PER_BATCH = 256 };

typedef struct {
    View x;
    const Monitor *monitor;
    Matrix squares;  /* each column's squared length */
    Matrix distance; /* each column's squared distance to its centre */
    Matrix centres;
    int *nearest;
} Clustering;

/* Moves each column to the nearest of `count` centres from `first`, if that is nearer still. */
static bool move_nearer(Clustering *c, int first, int count, Error *err)
{
    View centres = view_columns(view_of(&c->centres), first, count);
    g_autofree double *squares = g_new(double, count);
    for (int k = 0; k < count; k++)
        squares[k] = dense_dot(view_column(centres, k), view_column(centres, k), centres.rows);
    for (ptrdiff_t start = 0; start < c->x.cols; start += COLUMNS_PER_BATCH) {
        View batch = view_columns(c->x, start, MIN(COLUMNS_PER_BATCH, c->x.cols - start));
        g_auto(Matrix) products = {0};
        if (!monitor_continue(c->monitor, err) || !project(centres, NULL, batch, &products, err))
            return false;
        for (ptrdiff_t j = start; j < start + batch.cols; j++) {
            for (int k = 0; k < count; k++) {
                double product = matrix_column(&products, j - start)[k];
                double distance = MAX(c->squares.data[j] + squares[k] - 2 * product, 0);
                if (first + k == 0 || distance < c->distance.data[j]) {
                    c->distance.data[j] = distance;
                    c->nearest[j] = first + k;
                }
            }
        }
    }
    return true;
}

/* In proportion to the weights, or uniformly if all are zero. */
static int draw(const double *weights, int count, Rng *rng)
{
    double left = cblas_dasum(count, weights, 1) * rng_uniform(rng);
    int drawn = -1;
    for (int j = 0; j < count && left > 0; j++) {
        left -= weights[j];
        drawn = weights[j] > 0 ? j : drawn;
    }
    return drawn >= 0 ? drawn : rng_below(rng, count);
}

static bool seed(Clustering *c, Rng *rng, Error *err)
{
    for (int k = 0; k < c->centres.cols; k++) {
        int j = draw(c->distance.data, (int)c->x.cols, rng);
        memcpy(matrix_column(&c->centres, k), view_column(c->x, j), sizeof(double) * c->x.rows);
        if (!move_nearer(c, k, 1, err))
            return false;
    }
    return true;
}

/* An empty cluster takes the column farthest from its centre, among those with company. */
static void fill_empty_clusters(Clustering *c)
{
    g_autofree int *sizes = g_new0(int, c->centres.cols);
    for (ptrdiff_t j = 0; j < c->x.cols; j++)
        sizes[c->nearest[j]]++;
    for (int k = 0; k < c->centres.cols; k++) {
        if (sizes[k] > 0)
            continue;
        ptrdiff_t farthest = -1;
        for (ptrdiff_t j = 0; j < c->x.cols; j++)
            if (sizes[c->nearest[j]] > 1
                && (farthest < 0 || c->distance.data[j] > c->distance.data[farthest]))
                farthest = j;
        assert(farthest >= 0);
        sizes[c->nearest[farthest]]--;
        c->nearest[farthest] = k;
        sizes[k] = 1;
    }
}

static bool settle(Clustering *c, int *clusters, Error *err)
{
    size_t bytes = sizeof *clusters * c->x.cols;
    for (int step = 0; step < MOST_STEPS; step++) {
        fill_empty_clusters(c);
        if (step > 0 && memcmp(clusters, c->nearest, bytes) == 0)
            break;
        memcpy(clusters, c->nearest, bytes);
        kmeans_centroids(c->x, clusters, &c->centres);
        if (!move_nearer(c, 0, (int)c->centres.cols, err))
            return false;
    }
    return true;
}

bool kmeans(View x, int k, Rng *rng, const Monitor *monitor, int *clusters, Error *err)
{
    assert(k >= 1 && k <= x.cols);
    g_auto(Matrix) mean = {0}, centred = {0};
    if (!gram_resolves(x)) {
        if (!spectra_mean(x, &mean, err) || !matrix_copy(x, &centred, err))
            return false;
        spectra_subtract(&centred, mean.data);
        x = view_of(&centred);
    }
    Clustering c = {.x = x, .monitor = monitor, .nearest = g_new0(int, x.cols)};
    bool ok = matrix_alloc(&c.squares, x.cols, 1, err) && matrix_alloc(&c.distance, x.cols, 1, err)
              && matrix_alloc_padded(&c.centres, x.rows, k, err);
    for (ptrdiff_t j = 0; ok && j < x.cols; j++)
        c.squares.data[j] = dense_dot(view_column(x, j), view_column(x, j), x.rows);
    ok = ok && seed(&c, rng, err) && settle(&c, clusters, err);

    matrix_free(&c.squares);
    matrix_free(&c.distance);
    matrix_free(&c.centres);
    g_free(c.nearest);
    return ok;
}

void kmeans_centroids(View x, const int *clusters, Matrix *centroids)
{
    for (int k = 0; k < centroids->cols; k++) {
        double *centroid = matrix_column(centroids, k);
        int size = 0;
        memset(centroid, 0, sizeof *centroid * x.rows);
        for (ptrdiff_t j = 0; j < x.cols; j++) {
            if (clusters[j] == k) {
                cblas_daxpy((int)x.rows, 1, view_column(x, j), 1, centroid, 1);
                size++;
            }
        }
        cblas_dscal((int)x.rows, 1.0 / MAX(size, 1), centroid, 1);
    }
}
