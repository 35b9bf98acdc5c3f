#include "linalg/neighbours.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "kernels/cross.h"
#include "kernels/nearest.h"

enum { QUERY_BLOCK = 240 };

static void to_distances(const Distances *d, int query, ptrdiff_t first, ptrdiff_t count,
                         const double *products, double *distances)
{
    (d->metric == METRIC_COSINE ? DISPATCH(cosine_distances) : DISPATCH(squared_distances))(
        products, d->target_squares + first, d->query_squares[query], count, distances);
}

double distances_settle(const Distances *d, int query, ptrdiff_t target, double received)
{
    if (bounded_gram_is_exact(d->bounded))
        return received;
    double product = bounded_gram_settle(d->bounded, target, query), distance = 0;
    to_distances(d, query, target, 1, &product, &distance);
    return distance;
}

bool distances_scan(const Distances *d, DistanceVisit *visit, void *context, Error *err)
{
    ptrdiff_t n = d->targets.cols;
    g_auto(Matrix) column = {0};
    if (!matrix_alloc(&column, n, 1, err))
        return false;
    for (int first = 0; first < d->queries.cols; first += QUERY_BLOCK) {
        int count = (int)MIN(QUERY_BLOCK, d->queries.cols - first);
        g_auto(Matrix) computed = {0};
        if (!monitor_continue(d->monitor, err)
            || (!d->products.data
                && !cross(d->targets, view_columns(d->queries, first, count), NULL, d->monitor,
                          &computed, err)))
            return false;
        View block = computed.data ? view_of(&computed) : view_columns(d->products, first, count);
        for (int q = 0; q < count; q++) {
            if (!bounded_gram_review(d->bounded, d->monitor, err))
                return false;
            to_distances(d, first + q, 0, n, view_column(block, q), column.data);
            visit(context, first + q, column.data);
        }
    }
    return true;
}

double distances_slack(const Distances *d, int query, double distance)
{
    double scale = d->metric == METRIC_COSINE ? 1 : d->query_squares[query] + distance;
    return DISTANCE_RESOLUTION * scale;
}

typedef struct {
    const Distances *distances;
    bool others_only;
    const Distribution *distribution;
    Neighbours *found;
    int *candidates;
    double *scratch;
} Search;

/* At least k distances are within this, and seldom twice as many: the kth of many groups' minima.
 */
static double rough_radius(const Search *s, const double *distance, ptrdiff_t n, ptrdiff_t k)
{
    ptrdiff_t groups = (k + 3) / 4 * 8;
    if (2 * groups > n)
        return INFINITY;
    DISPATCH(group_minima)(distance, n - n % groups, groups, s->scratch);
    return gsl_stats_select(s->scratch, 1, groups, k - 1);
}

/* Lists the targets within `bound` as candidates, and returns how many. */
static int list_within(const Search *s, const double *distance, double bound)
{
    int count = 0;
    for (int i = 0, n = (int)s->distances->targets.cols; i < n; i++) {
        s->candidates[count] = i;
        count += distance[i] <= bound;
    }
    return count;
}

/* The kth least of the candidates' distances. */
static double least_of(const Search *s, const double *distance, int count, int k)
{
    for (int c = 0; c < count; c++)
        s->scratch[c] = distance[s->candidates[c]];
    return gsl_stats_select(s->scratch, 1, count, k - 1);
}

/* Makes exact every lower bound that could be among the k least distances, or tie with them. The
 * k least bounds are settled first; the farthest of those limits the rest. */
static void settle_nearest(const Search *s, int query, double *distance, int n, int k)
{
    int count = list_within(s, distance, rough_radius(s, distance, n, k));
    double first = least_of(s, distance, count, k), reach = 0;
    for (int c = 0; c < count; c++) {
        int i = s->candidates[c];
        if (distance[i] <= first) {
            s->scratch[i] = distances_settle(s->distances, query, i, distance[i]);
            reach = fmax(reach, s->scratch[i]);
        }
    }
    count = list_within(s, distance, reach + distances_slack(s->distances, query, reach));
    for (int c = 0; c < count; c++) {
        int i = s->candidates[c];
        distance[i] = distance[i] <= first ? s->scratch[i]
                                           : distances_settle(s->distances, query, i, distance[i]);
    }
}

static void choose_nearest(void *context, int query, double *distance)
{
    const Search *s = context;
    int n = (int)s->distances->targets.cols, k = (int)s->found->distance.rows;
    if (!bounded_gram_is_exact(s->distances->bounded))
        settle_nearest(s, query, distance, n, k + s->others_only);
    if (s->others_only)
        distance[distributed_column(s->distribution, query)] = INFINITY;
    double bound = rough_radius(s, distance, n, k);
    int count = list_within(s, distance, bound + distances_slack(s->distances, query, bound));
    double radius = least_of(s, distance, count, k);
    double slack = distances_slack(s->distances, query, radius);

    int ties_wanted = k, taken = 0;
    for (int c = 0; c < count; c++)
        ties_wanted -= s->scratch[c] < radius - slack;
    for (int c = 0; c < count; c++) {
        int i = s->candidates[c];
        if (distance[i] < radius - slack || (distance[i] <= radius + slack && ties_wanted-- > 0)) {
            neighbours_of(s->found, query)[taken] = i;
            matrix_column(&s->found->distance, query)[taken++] = distance[i];
        }
    }
}

bool neighbours_alloc(Neighbours *neighbours, ptrdiff_t k, ptrdiff_t queries, Error *err)
{
    neighbours->index = g_try_new0(int, MAX(k * queries, 1));
    return neighbours->index
               ? matrix_alloc(&neighbours->distance, k, queries, err)
               : error_set(err, ERROR_SYSTEM, "not enough memory for %td neighbours each", k);
}

static bool search(Search s, int k, Error *err)
{
    ptrdiff_t n = s.distances->targets.cols;
    assert(k >= 1 && k <= n - s.others_only);
    g_autofree int *candidates = s.candidates = g_new0(int, n);
    g_autofree double *scratch = s.scratch = g_new0(double, n);
    return neighbours_alloc(s.found, k, s.distances->queries.cols, err)
           && distances_scan(s.distances, choose_nearest, &s, err);
}

bool neighbours_find(const Distances *distances, int k, Neighbours *neighbours, Error *err)
{
    return search((Search){.distances = distances, .found = neighbours}, k, err);
}

bool neighbours_find_others(const Distances *distances, const Distribution *distribution, int k,
                            Neighbours *neighbours, Error *err)
{
    Search s = {.distances = distances,
                .others_only = true,
                .distribution = distribution,
                .found = neighbours};
    return search(s, k, err);
}

void neighbours_take_roots(Neighbours *neighbours)
{
    Matrix *distance = &neighbours->distance;
    for (ptrdiff_t i = 0; i < distance->rows * distance->cols; i++)
        distance->data[i] = sqrt(distance->data[i]);
}

void neighbours_free(Neighbours *neighbours)
{
    g_clear_pointer(&neighbours->index, g_free);
    matrix_free(&neighbours->distance);
}
