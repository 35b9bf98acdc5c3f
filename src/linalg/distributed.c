#include "linalg/distributed.h"

int distributed_count(const Distribution *distribution, ptrdiff_t n)
{
    if (!distribution)
        return (int)n;
    ptrdiff_t cycle = (ptrdiff_t)DISTRIBUTED_BLOCK * distribution->ranks;
    ptrdiff_t rest = n % cycle - DISTRIBUTED_BLOCK * distribution->rank;
    return (int)(n / cycle * DISTRIBUTED_BLOCK + CLAMP(rest, 0, DISTRIBUTED_BLOCK));
}

int distributed_column(const Distribution *distribution, ptrdiff_t held)
{
    if (!distribution)
        return (int)held;
    return (int)((held / DISTRIBUTED_BLOCK * distribution->ranks + distribution->rank)
                     * DISTRIBUTED_BLOCK
                 + held % DISTRIBUTED_BLOCK);
}

int distributed_held(const Distribution *distribution, ptrdiff_t column)
{
    if (distribution && column / DISTRIBUTED_BLOCK % distribution->ranks != distribution->rank)
        return -1;
    return distributed_count(distribution, column);
}

bool distributed_gather(const Distribution *distribution, View all, Matrix *held, Error *err)
{
    int count = distributed_count(distribution, all.cols);
    g_autofree int *columns = g_new(int, count);
    for (int c = 0; c < count; c++)
        columns[c] = distributed_column(distribution, c);
    return matrix_gather(all, columns, count, held, err);
}

bool distributed_finish(const Distribution *distribution, bool ok, Error *err)
{
    return distribution ? distribution->agree(distribution->context, ok, true, err) : ok;
}

bool distributed_combine(const Distribution *distribution, Combination how, Matrix *values,
                         Error *err)
{
    assert(values->stride == values->rows);
    if (!distribution)
        return true;
    if (!distribution->agree(distribution->context, true, false, err))
        return false;
    distribution->combine(distribution->context, how, values->data, values->rows * values->cols);
    return true;
}

bool distributed_share(const Distribution *distribution, View held, ptrdiff_t n, Matrix *all,
                       Error *err)
{
    if (!matrix_alloc(all, held.rows, n, err))
        return false;
    for (ptrdiff_t c = 0; c < held.cols; c++) {
        Matrix place = {matrix_column(all, distributed_column(distribution, c)), all->rows, 1,
                        all->stride};
        matrix_assign(&place, view_columns(held, c, 1));
    }
    return distributed_combine(distribution, COMBINE_SUM, all, err);
}

typedef enum { REQUEST_END, REQUEST_APPLY, REQUEST_PRECONDITION } Request;

typedef struct {
    const Distribution *distribution;
    const Operator *op;
    Matrix x, product; /* room for the widest block */
} Relay;

/* Rank 0 says what it wants, and of how many vectors; all take part in computing it. */
static bool relay(const Relay *r, Request *request, View x, Matrix *product, Error *err)
{
    double words[] = {*request, (double)x.cols};
    if (!distributed_combine(r->distribution, COMBINE_FIRST_RANK, &(Matrix){words, 2, 1, 2}, err))
        return false;
    *request = (Request)words[0];
    if (*request == REQUEST_END)
        return true;
    Matrix block = r->x, result = product ? *product : r->product;
    block.cols = result.cols = (ptrdiff_t)words[1];
    matrix_assign(&block, x);
    OperatorCall *call = *request == REQUEST_APPLY ? r->op->apply : r->op->precondition;
    return distributed_combine(r->distribution, COMBINE_FIRST_RANK, &block, err)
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

bool distributed_leading(const Distribution *distribution, const Operator *op, int k,
                         const Monitor *monitor, Matrix *values, Matrix *vectors, Error *err)
{
    if (!distribution)
        return krylov_leading(op, k, monitor, values, vectors, err);
    g_auto(Matrix) x = {0}, product = {0}, lambda = {0}, v = {0};
    if (!matrix_alloc(&x, op->size, k, err) || !matrix_alloc(&product, op->size, k, err))
        return false;
    Relay r = {distribution, op, x, product};
    if (!(distribution->rank == 0 ? steer : serve)(&r, k, monitor, &lambda, &v, err)
        || !distributed_combine(distribution, COMBINE_FIRST_RANK, &lambda, err)
        || !distributed_combine(distribution, COMBINE_FIRST_RANK, &v, err))
        return false;
    *values = matrix_steal(&lambda);
    *vectors = matrix_steal(&v);
    return true;
}
