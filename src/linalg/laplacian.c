/* Clustered spectra give eigenvalues ten orders below the largest, which products alone cannot tell
 * apart. A Cholesky factor of the shifted matrix does; and as it exists only if the second
 * eigenvalue exceeds the shift, it is also a test of connection. */
#include "linalg/laplacian.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "linalg/dense.h"

enum { PANEL = 128 };
/* The first eigenvector is known, and is moved above the rest: to this many largest diagonals. */
static const double LIFT = 2.5;

/* The matrix, divided by `unit`, is diag(diagonal) - graph + LIFT * constant * constant'. */
typedef struct {
    Graph *graph;
    const Monitor *monitor;
    double unit, gap;
    Matrix diagonal, constant;
    int patience;  /* cheap steps still to be taken before the matrix is factored */
    Matrix factor; /* the held columns */
    bool indefinite;
} Laplacian;

static void laplacian_free(Laplacian *l)
{
    matrix_free(&l->diagonal);
    matrix_free(&l->constant);
    matrix_free(&l->factor);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Laplacian, laplacian_free)

/* Summing only the edges to other nodes avoids cancellation against a heavy loop. */
static bool find_diagonal(Laplacian *l, const double *scale, Error *err)
{
    Graph *g = l->graph;
    if (!matrix_alloc(&l->diagonal, g->nodes, 1, err)
        || !matrix_alloc(&l->constant, g->nodes, 1, err))
        return false;
    for (int c = 0; c < g->held; c++) {
        int j = distributed_column(g->distribution, c);
        double sum = 0;
        for (ptrdiff_t e = g->start[c]; e < g->start[c + 1]; e++)
            sum += g->weight[e] = g->target[e] == j ? 0 : g->weight[e];
        l->diagonal.data[j] = sum * scale[j] * scale[j];
    }
    if (!distributed_combine(g->distribution, COMBINE_SUM, &l->diagonal, err))
        return false;
    for (int j = 0; j < g->nodes; j++) {
        l->unit = fmax(l->unit, l->diagonal.data[j]);
        l->constant.data[j] = 1 / scale[j];
    }
    cblas_dscal(g->nodes, 1 / cblas_dnrm2(g->nodes, l->constant.data, 1), l->constant.data, 1);
    return true;
}

/* Cutting only edges whose rate weight * scale^2 is below gap * unit / (2 nodes) at both ends gives
 * a Rayleigh quotient below the gap. That spares most disconnected graphs a factorisation. */
static bool count_pieces(const Laplacian *l, const double *scale, double gap, int *pieces,
                         Error *err)
{
    Graph rates = *l->graph;
    g_auto(Matrix) room = {0};
    if (!matrix_alloc(&room, rates.start[rates.held], 1, err))
        return false;
    for (int c = 0; c < rates.held; c++) {
        double own = scale[distributed_column(rates.distribution, c)];
        for (ptrdiff_t e = rates.start[c]; e < rates.start[c + 1]; e++) {
            double larger = MAX(own, scale[rates.target[e]]);
            room.data[e] = rates.weight[e] * larger * larger;
        }
    }
    rates.weight = room.data;
    return graph_pieces(&rates, gap * l->unit / (2 * rates.nodes), NULL, pieces, err);
}

static void normalise(Laplacian *l, const double *scale)
{
    Graph *g = l->graph;
    cblas_dscal(g->nodes, 1 / l->unit, l->diagonal.data, 1);
    for (int c = 0; c < g->held; c++) {
        double own = scale[distributed_column(g->distribution, c)] / l->unit;
        for (ptrdiff_t e = g->start[c]; e < g->start[c + 1]; e++)
            g->weight[e] *= own * scale[g->target[e]];
    }
}

/* Left-looking, a panel at a time, so that it can be stopped. */
static bool factor_alone(Matrix *a, const Monitor *monitor, bool *positive, Error *err)
{
    int n = (int)a->rows;
    *positive = true;
    for (int j = 0; j < n && *positive; j += PANEL) {
        if (!monitor_continue(monitor, err))
            return false;
        int width = MIN(PANEL, n - j);
        double *corner = matrix_column(a, j) + j;
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n - j, width, j, -1, a->data + j, n,
                    a->data + j, n, 1, corner, n);
        *positive = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', width, corner, n) == 0;
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n - j - width,
                    width, 1, corner, n, corner + width, n);
    }
    return true;
}

/* False, with no error, if the shifted matrix proves `indefinite`. */
static bool factor(Laplacian *l, Error *err)
{
    const Graph *g = l->graph;
    if (!matrix_alloc(&l->factor, g->nodes, g->held, err))
        return false;
    for (int c = 0; c < g->held; c++) {
        int j = distributed_column(g->distribution, c);
        double *column = matrix_column(&l->factor, c);
        cblas_daxpy(g->nodes - j, LIFT * l->constant.data[j], l->constant.data + j, 1, column + j,
                    1);
        column[j] += l->diagonal.data[j] - l->gap;
        for (ptrdiff_t e = g->start[c]; e < g->start[c + 1]; e++)
            column[g->target[e]] -= g->weight[e];
    }
    bool positive = false;
    if (g->distribution ? !g->distribution->agree(g->distribution->context, true, false, err)
                        : !factor_alone(&l->factor, l->monitor, &positive, err))
        return false;
    if (g->distribution)
        positive = g->distribution->factor(g->distribution->context, &l->factor);
    l->indefinite = !positive;
    return positive;
}

/* Minus the matrix, so that the slowest modes lead. */
static bool apply_negated(void *context, View x, Matrix *product, Error *err)
{
    const Laplacian *l = context;
    if (!graph_multiply(l->graph, x, product, err))
        return false;
    for (ptrdiff_t j = 0; j < x.cols; j++) {
        const double *v = view_column(x, j);
        double lift = LIFT * dense_dot(l->constant.data, v, x.rows);
        for (ptrdiff_t i = 0; i < x.rows; i++)
            matrix_column(product, j)[i] -= l->diagonal.data[i] * v[i] + lift * l->constant.data[i];
    }
    return true;
}

/* The inverse: at first only that of the diagonal, which serves a well connected graph. */
static bool apply_inverse(void *context, View x, Matrix *product, Error *err)
{
    Laplacian *l = context;
    const Distribution *distribution = l->graph->distribution;
    int n = (int)x.rows;
    matrix_assign(product, x);
    if (l->patience-- > 0) {
        for (ptrdiff_t j = 0; j < x.cols; j++)
            for (int i = 0; i < n; i++)
                matrix_column(product, j)[i] /= l->diagonal.data[i] + 1e-3;
        return true;
    }
    if (!l->factor.data && !factor(l, err))
        return false;
    if (distribution)
        distribution->solve(distribution->context, view_of(&l->factor), product);
    else
        LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', n, (int)x.cols, l->factor.data, n, product->data,
                            n);
    return true;
}

/* The matrix times `v`, from differences along the edges, in which a slow mode loses no digits. */
static void multiply_by_differences(const Laplacian *l, const double *v, double *product)
{
    const Graph *g = l->graph;
    const double *constant = l->constant.data;
    g_autofree double *level = g_new(double, g->nodes);
    for (int i = 0; i < g->nodes; i++)
        level[i] = v[i] / constant[i];
    for (int c = 0; c < g->held; c++) {
        int j = distributed_column(g->distribution, c);
        double sum = 0;
        for (ptrdiff_t e = g->start[c]; e < g->start[c + 1]; e++)
            sum += g->weight[e] * constant[g->target[e]] * (level[j] - level[g->target[e]]);
        product[j] = sum;
    }
}

/* The eigenpairs of a small positive definite matrix, ascending, each to its own relative
 * precision: Jacobi's method on the Cholesky factor (Demmel and Veselic 1992). */
static bool graded_eigen(Matrix *a, Matrix *values, Matrix *vectors, Error *err)
{
    int k = (int)a->rows;
    double report[6] = {0};
    if (!matrix_alloc(values, k, 1, err) || !matrix_alloc(vectors, k, k, err))
        return false;
    LAPACKE_dlaset_work(LAPACK_COL_MAJOR, 'L', k - 1, k - 1, 0, 0, a->data + 1, k);
    if (LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', k, a->data, k)
        || LAPACKE_dgesvj(LAPACK_COL_MAJOR, 'U', 'U', 'V', k, k, a->data, k, values->data, 0,
                          vectors->data, k, report))
        return error_set(err, ERROR_NUMERIC, "the graph is too weakly connected");
    for (int j = 0; j < k; j++)
        values->data[j] = pow(report[0] * values->data[j], 2);
    for (int low = 0, high = k - 1; low < high; low++, high--) {
        cblas_dswap(1, values->data + low, 1, values->data + high, 1);
        cblas_dswap(k, matrix_column(vectors, low), 1, matrix_column(vectors, high), 1);
    }
    return true;
}

/* The solver's errors are small beside the largest eigenvalue. One more Rayleigh-Ritz step makes
 * them small beside each mode's own. */
static bool polish(const Laplacian *l, View vectors, Modes *modes, Error *err)
{
    g_auto(Matrix) image = {0}, projected = {0}, turn = {0};
    if (!matrix_alloc(&image, vectors.rows, vectors.cols, err))
        return false;
    for (ptrdiff_t j = 0; j < vectors.cols; j++)
        multiply_by_differences(l, view_column(vectors, j), matrix_column(&image, j));
    if (!distributed_combine(l->graph->distribution, COMBINE_SUM, &image, err)
        || !dense_product(view_of(&image), TRANSPOSED, vectors, AS_IS, &projected, err)
        || !graded_eigen(&projected, &modes->values, &turn, err))
        return false;
    cblas_dscal((int)vectors.cols, l->unit, modes->values.data, 1);
    return dense_product(vectors, AS_IS, view_of(&turn), AS_IS, &modes->vectors, err);
}

/* As many cheap steps as a factorisation costs, or none if those are too few to converge. */
static bool set_patience(Laplacian *l, int k, Error *err)
{
    enum { FEWEST = 80, MOST = 2000 };
    double n = l->graph->nodes, edges = (double)l->graph->start[l->graph->held];
    if (!distributed_combine(l->graph->distribution, COMBINE_SUM, &(Matrix){&edges, 1, 1, 1}, err))
        return false;
    double steps = n * n * (n + 600 * k) / (30 * k * (edges + 300 * n));
    l->patience = steps < FEWEST ? 0 : (int)fmin(steps, MOST);
    return true;
}

bool laplacian_modes(Graph *graph, const double *scale, int k, double gap, const Monitor *monitor,
                     Modes *modes, Error *err)
{
    assert(k < graph->nodes);
    g_auto(Laplacian) l = {.graph = graph, .monitor = monitor, .gap = gap};
    *modes = (Modes){0};
    if (!find_diagonal(&l, scale, err) || !count_pieces(&l, scale, gap, &modes->pieces, err))
        return false;
    if (modes->pieces > 1)
        return true;
    normalise(&l, scale);
    Operator op = {graph->nodes, apply_negated, apply_inverse, &l, .tolerance = 2e-14};
    g_auto(Matrix) values = {0}, vectors = {0};
    bool solved =
        set_patience(&l, k, err)
        && distributed_leading(graph->distribution, &op, k, monitor, &values, &vectors, err);
    if (l.indefinite || (solved && -values.data[0] <= gap)) {
        modes->pieces = 2;
        return true;
    }
    return solved && polish(&l, view_of(&vectors), modes, err);
}

void modes_free(Modes *modes)
{
    matrix_free(&modes->values);
    matrix_free(&modes->vectors);
}
