#include "methods/manifold/manifold.h"

#include <math.h>
#include <string.h>

#include "kernels/cross.h"
#include "kernels/scaling.h"
#include "linalg/conditioning.h"
#include "linalg/dense.h"

/* Sums of squared distances, even along paths, must stay finite. */
static bool check_squares(const double *squares, ptrdiff_t count, Error *err)
{
    for (ptrdiff_t j = 0; j < count; j++)
        if (!(squares[j] < 1e200))
            return error_set(err, ERROR_INPUT,
                             "a spectrum is too large for its distances to be "
                             "measured; normalise the spectra");
    return true;
}

static bool open_gram(View gram, Manifold *m, Error *err)
{
    if (!matrix_alloc(&m->squares, 1, m->count, err))
        return false;
    for (int j = 0; j < m->count; j++)
        m->squares.data[j] = view_column(gram, j)[j];
    m->distances.products = gram;
    return true;
}

/* Inner products are kept only where they take no more than twice the room of the spectra. */
static bool open_spectra(View x, View gram, Manifold *m, Error *err)
{
    Distances *d = &m->distances;
    if (!matrix_alloc(&m->squares, 1, x.cols, err)
        || !matrix_alloc(&m->fingerprints, 1, x.cols, err)
        || (m->distribution && !distributed_gather(m->distribution, x, &m->held, err)))
        return false;
    DISPATCH(cross_summarise)(x, m->squares.data, m->fingerprints.data);
    if (m->distribution)
        d->queries = view_of(&m->held);
    else
        d->products = gram;
    if (d->products.data || x.cols > 2 * x.rows)
        return true;
    if (m->distribution ? !cross(x, d->queries, NULL, d->monitor, &m->gram.products, err)
                        : !bounded_gram_init(x, m->neighbours, d->monitor, &m->gram, err))
        return false;
    d->bounded = &m->gram;
    d->products = view_of(&m->gram.products);
    return true;
}

/* A copy that is ready for an origin to be subtracted. Between spectra of unit length the squared
 * distance is twice 1 - cosine, and so serves for it. */
static bool copy_for_centring(View x, Metric metric, Matrix *copy, Error *err)
{
    if (!matrix_copy(x, copy, err))
        return false;
    for (ptrdiff_t j = 0; metric == METRIC_COSINE && j < x.cols; j++) {
        double length = dense_norm(view_column(x, j), x.rows);
        DISPATCH(multiply_by)(matrix_column(copy, j), length > 0 ? 1 / length : 0, x.rows);
    }
    return true;
}

/* Moves the origin to the mean, which leaves distances as they are and inner products small. */
static bool open_centred(View x, Manifold *m, Error *err)
{
    Distances *d = &m->distances;
    if (!copy_for_centring(x, d->metric, &m->centred, err)
        || !spectra_mean(view_of(&m->centred), &m->origin, err))
        return false;
    spectra_subtract(&m->centred, m->origin.data);
    d->metric = METRIC_SQUARED_EUCLIDEAN;
    d->targets = d->queries = view_of(&m->centred);
    m->lent = false;
    return open_spectra(d->targets, (View){0}, m, err);
}

bool manifold_open(const Training *train, const Distribution *distribution, Metric metric,
                   double neighbours, Manifold *m, Error *err)
{
    View x = train->spectra;
    assert(x.data || !distribution);
    *m = (Manifold){
        .count = (int)x.cols,
        .neighbours = neighbours,
        .lent = train->lent,
        .distribution = distribution,
        .distances = {.metric = metric, .targets = x, .queries = x, .monitor = train->monitor}};
    if (x.cols < 2)
        return error_set(err, ERROR_INPUT, "a neighbour graph needs at least two spectra");
    bool opened = !x.data            ? open_gram(train->gram, m, err)
                  : gram_resolves(x) ? open_spectra(x, train->gram, m, err)
                                     : open_centred(x, m, err);
    if (!opened || !check_squares(m->squares.data, m->count, err)
        || !distributed_gather(distribution, view_of(&m->squares), &m->held_squares, err))
        return false;
    m->distances.target_squares = m->squares.data;
    m->distances.query_squares = m->held_squares.data;
    return true;
}

void manifold_free(Manifold *m)
{
    matrix_free(&m->squares);
    matrix_free(&m->fingerprints);
    matrix_free(&m->held);
    matrix_free(&m->held_squares);
    matrix_free(&m->gram.products);
    matrix_free(&m->origin);
    matrix_free(&m->centred);
}

bool manifold_diagnose(const Manifold *m, const Neighbours *neighbours, Fit *fit, Error *err)
{
    const Matrix *distance = &neighbours->distance;
    double duplicates = 0;
    for (ptrdiff_t c = 0; c < distance->cols; c++) {
        int own = distributed_column(m->distribution, c);
        bool repeated = false;
        for (ptrdiff_t i = 0; i < distance->rows; i++)
            repeated |= matrix_column(distance, c)[i] == 0 && neighbours_of(neighbours, c)[i] < own;
        duplicates += repeated;
    }
    if (!distributed_combine(m->distribution, COMBINE_SUM, &(Matrix){&duplicates, 1, 1, 1}, err))
        return false;
    fit_diagnose(fit, 0, NEIGHBOURS_USED, (double)distance->rows);
    fit_diagnose(fit, 0, DUPLICATES, duplicates);
    return true;
}

bool manifold_keep(Manifold *m, Placement *place, Neighbours *neighbours, Fit *fit, Error *err)
{
    View x = m->distances.targets;
    fit_put(fit, "squares", &m->squares);
    if (!x.data)
        return true;
    matrix_free(&m->gram.products);
    g_auto(Matrix) held = {0}, projected = {0};
    if (!matrix_alloc(&held, fit->components, neighbours->distance.cols, err)
        || !place(fit, neighbours, m->distances.monitor, &held, err)
        || !distributed_share(m->distribution, view_of(&held), m->count, &projected, err)
        || !fit_put_spectra(fit, "spectra", x, m->lent, err))
        return false;
    fit_put(fit, "fingerprints", &m->fingerprints);
    fit_put(fit, "projected", &projected);
    if (m->origin.data)
        fit_put(fit, "origin", &m->origin);
    return true;
}

/* How one fit projects cases. */
typedef struct {
    const Fit *fit;
    Distances distances;
    int neighbour_count;
    Placement *place;
} Projector;

static bool place_queries(const Projector *p, int k, Matrix *features, Error *err)
{
    const Distances *d = &p->distances;
    g_auto(Neighbours) neighbours = {0};
    return check_squares(d->query_squares, d->queries.cols, err)
           && neighbours_find(d, p->neighbour_count, &neighbours, err)
           && matrix_alloc(features, k, d->queries.cols, err)
           && p->place(p->fit, &neighbours, NULL, features, err);
}

static bool same_bits(View a, ptrdiff_t i, View b, ptrdiff_t j)
{
    if (i >= a.cols)
        return false;
    const double *x = view_column(a, i), *y = view_column(b, j);
    return x == y || memcmp(x, y, sizeof(double) * a.rows) == 0;
}

/* Copies the projections of cases that are training spectra, which saves all their inner products.
 * Lists the other cases in `unknown`, and sets their `squares`. */
static bool recall(const Projector *p, View cases, Matrix *features, GArray *unknown,
                   double *squares, Error *err)
{
    View known = p->distances.targets, prints = {0}, projected = {0};
    if (!embedding_part(p->fit, "fingerprints", 1, known.cols, &prints, err)
        || !embedding_part(p->fit, "projected", p->fit->components, known.cols, &projected, err))
        return false;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (ptrdiff_t i = 0; i < known.cols; i++)
        g_hash_table_add(seen, (double *)view_column(prints, i));
    for (int j = 0; j < cases.cols; j++) {
        ptrdiff_t i = j; /* most often the cases are the training spectra, in order */
        if (!same_bits(known, i, cases, j)) {
            double print = 0;
            DISPATCH(cross_summarise)(view_columns(cases, j, 1), squares + unknown->len, &print);
            const double *match = g_hash_table_lookup(seen, &print);
            i = match ? (match - prints.data) / prints.stride : known.cols;
            if (!same_bits(known, i, cases, j)) {
                g_array_append_val(unknown, j);
                continue;
            }
        }
        memcpy(matrix_column(features, j), view_column(projected, i),
               sizeof(double) * features->rows);
    }
    return true;
}

static bool project_spectra(Projector *p, View cases, int k, Matrix *features, Error *err)
{
    Distances *d = &p->distances;
    g_autoptr(GArray) unknown = g_array_new(FALSE, FALSE, sizeof(int));
    g_autofree double *squares = g_new0(double, cases.cols);
    g_auto(Matrix) rest = {0}, placed = {0};
    if (!embedding_part(p->fit, "spectra", cases.rows, d->targets.cols, &d->targets, err)
        || !matrix_alloc(features, k, cases.cols, err)
        || !recall(p, cases, features, unknown, squares, err))
        return false;
    if (unknown->len == 0)
        return true;
    const int *which = &g_array_index(unknown, int, 0);
    if (unknown->len < cases.cols && !matrix_gather(cases, which, unknown->len, &rest, err))
        return false;
    d->queries = rest.data ? view_of(&rest) : cases;
    d->query_squares = squares;
    if (!place_queries(p, k, &placed, err))
        return false;
    for (guint j = 0; j < unknown->len; j++)
        memcpy(matrix_column(features, which[j]), matrix_column(&placed, j), sizeof(double) * k);
    return true;
}

static bool project_centred(Projector *p, View cases, int k, Matrix *features, Error *err)
{
    View origin = {0};
    g_auto(Matrix) centred = {0};
    if (!embedding_part(p->fit, "origin", cases.rows, 1, &origin, err)
        || !copy_for_centring(cases, p->distances.metric, &centred, err))
        return false;
    spectra_subtract(&centred, origin.data);
    p->distances.metric = METRIC_SQUARED_EUCLIDEAN;
    p->distances.products = (View){0};
    return project_spectra(p, view_of(&centred), k, features, err);
}

bool manifold_transform(const Fit *fit, const Cases *cases, int k, Metric metric,
                        double neighbour_count, Placement *place, Matrix *features, Error *err)
{
    View squares = {0};
    if (!embedding_part(fit, "squares", 1, ANY_SIZE, &squares, err))
        return false;
    Projector p = {fit,
                   {.metric = metric,
                    .targets.cols = squares.cols,
                    .queries.cols = cases->cross.cols,
                    .target_squares = squares.data,
                    .query_squares = cases->squares,
                    .products = cases->cross},
                   (int)fmin(fmax(neighbour_count, 1), (double)squares.cols),
                   place};
    if (fit_part(fit, "origin").data ? project_centred(&p, cases->spectra, k, features, err)
        : cases->cross.data          ? place_queries(&p, k, features, err)
                                     : project_spectra(&p, cases->spectra, k, features, err))
        return true;
    matrix_free(features);
    return false;
}

double manifold_cost(double points, double samples)
{
    return samples * samples * (1.2e-11 * points + 2e-9);
}
