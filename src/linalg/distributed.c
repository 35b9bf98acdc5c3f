#include "linalg/distributed.h"

int spread_count(const Spread *spread, ptrdiff_t n)
{
    if (!spread)
        return (int)n;
    ptrdiff_t cycle = (ptrdiff_t)SPREAD_BLOCK * spread->ranks;
    ptrdiff_t rest = n % cycle - SPREAD_BLOCK * spread->rank;
    return (int)(n / cycle * SPREAD_BLOCK + CLAMP(rest, 0, SPREAD_BLOCK));
}

int spread_column(const Spread *spread, ptrdiff_t held)
{
    if (!spread)
        return (int)held;
    return (int)((held / SPREAD_BLOCK * spread->ranks + spread->rank) * SPREAD_BLOCK
                 + held % SPREAD_BLOCK);
}

int spread_held(const Spread *spread, ptrdiff_t column)
{
    if (spread && column / SPREAD_BLOCK % spread->ranks != spread->rank)
        return -1;
    return spread_count(spread, column);
}

bool spread_gather(const Spread *spread, View all, Matrix *held, Error *err)
{
    int count = spread_count(spread, all.cols);
    g_autofree int *columns = g_new(int, count);
    for (int c = 0; c < count; c++)
        columns[c] = spread_column(spread, c);
    return matrix_gather(all, columns, count, held, err);
}

bool spread_finish(const Spread *spread, bool ok, Error *err)
{
    return spread ? spread->agree(spread->context, ok, true, err) : ok;
}

bool spread_combine(const Spread *spread, Combination how, Matrix *values, Error *err)
{
    assert(values->stride == values->rows);
    if (!spread)
        return true;
    if (!spread->agree(spread->context, true, false, err))
        return false;
    spread->combine(spread->context, how, values->data, values->rows * values->cols);
    return true;
}

bool spread_share(const Spread *spread, View held, ptrdiff_t n, Matrix *all, Error *err)
{
    if (!matrix_alloc(all, held.rows, n, err))
        return false;
    for (ptrdiff_t c = 0; c < held.cols; c++) {
        Matrix place = {matrix_column(all, spread_column(spread, c)), all->rows, 1, all->stride};
        matrix_assign(&place, view_columns(held, c, 1));
    }
    return spread_combine(spread, COMBINE_SUM, all, err);
}

typedef enum { REQUEST_END, REQUEST_APPLY, REQUEST_PRECONDITION } Request;

typedef struct {
    const Spread *spread;
    const Operator *op;
    Matrix x, product; /* room for the widest block */
} Relay;

/* Rank 0 says what it wants, and of how many vectors; all take part in computing it. */
static bool relay(const Relay *r, Request *request, View x, Matrix *product, Error *err)
{
    double words[] = {*request, (double)x.cols};
    if (!spread_combine(r->spread, COMBINE_FIRST_RANK, &(Matrix){words, 2, 1, 2}, err))
        return false;
    *request = (Request)words[0];
    if (*request == REQUEST_END)
        return true;
    Matrix block = r->x, result = product ? *product : r->product;
    block.cols = result.cols = (ptrdiff_t)words[1];
    matrix_assign(&block, x);
    OperatorCall *call = *request == REQUEST_APPLY ? r->op->apply : r->op->precondition;
    return spread_combine(r->spread, COMBINE_FIRST_RANK, &block, err)
           && call(r->op->context, view_of(&block), &result, err);
}

static bool relay_apply(void *context, View x, Matrix *product, Error *err)
{
    return relay(context, &(Request){REQUEST_APPLY}, x, product, err);
}

static bool relay_precondition(void *context, View x, Matrix *product, Error *err)
{
    return relay(context, &(Request){REQUEST_PRECONDITION}, x, product, err);
}

static bool steer(Relay *r, int k, const Monitor *monitor, Matrix *values, Matrix *vectors,
                  Error *err)
{
    Operator relayed = *r->op;
    relayed.apply = relay_apply;
    relayed.precondition = r->op->precondition ? relay_precondition : NULL;
    relayed.context = r;
    return krylov_leading(&relayed, k, monitor, values, vectors, err)
           && relay(r, &(Request){REQUEST_END}, (View){0}, NULL, err);
}

static bool serve(Relay *r, int k, const Monitor *monitor, Matrix *values, Matrix *vectors,
                  Error *err)
{
    if (!matrix_alloc(values, k, 1, err) || !matrix_alloc(vectors, r->op->size, k, err))
        return false;
    for (Request request = REQUEST_APPLY; request != REQUEST_END;)
        if (!monitor_continue(monitor, err) || !relay(r, &request, (View){0}, NULL, err))
            return false;
    return true;
}

bool spread_leading(const Spread *spread, const Operator *op, int k, const Monitor *monitor,
                    Matrix *values, Matrix *vectors, Error *err)
{
    if (!spread)
        return krylov_leading(op, k, monitor, values, vectors, err);
    g_auto(Matrix) x = {0}, product = {0}, lambda = {0}, v = {0};
    if (!matrix_alloc(&x, op->size, k, err) || !matrix_alloc(&product, op->size, k, err))
        return false;
    Relay r = {spread, op, x, product};
    if (!(spread->rank == 0 ? steer : serve)(&r, k, monitor, &lambda, &v, err)
        || !spread_combine(spread, COMBINE_FIRST_RANK, &lambda, err)
        || !spread_combine(spread, COMBINE_FIRST_RANK, &v, err))
        return false;
    *values = matrix_steal(&lambda);
    *vectors = matrix_steal(&v);
    return true;
}
