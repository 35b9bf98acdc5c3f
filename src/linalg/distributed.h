/* Square matrices whose columns are dealt to several ranks, DISTRIBUTED_BLOCK at a time. A NULL
 * Distribution is one process that holds every column, so a method is written once for both.
 *
 * The calls from distributed_finish on are collective. Each starts by asking whether any rank has
 * failed, so a rank that fails alone simply unwinds to distributed_finish, and the others follow it
 * there. */
#pragma once

#include "linalg/krylov.h"

enum { DISTRIBUTED_BLOCK = 64 };

typedef enum { COMBINE_SUM, COMBINE_LEAST, COMBINE_FIRST_RANK } Combination;

/** Implemented by src/parallel. `columns` are this rank's; `x` and `product` are rank 0's. */
typedef struct Distribution {
    int ranks, rank;
    void *context;
    /** False on every rank once one is not `ok`, until a `last` call. */
    bool (*agree)(void *context, bool ok, bool last, Error *err);
    void (*combine)(void *context, Combination how, double *values, ptrdiff_t count);
    void (*multiply)(void *context, View columns, View x, Matrix *product);
    /** Cholesky, in place. False if the matrix is not positive definite. */
    bool (*factor)(void *context, Matrix *columns);
    void (*solve)(void *context, View factor, Matrix *x);
} Distribution;

/** How many of n columns this rank holds. */
int distributed_count(const Distribution *distribution, ptrdiff_t n);
/** Which column of the whole is this rank's column `held`. */
int distributed_column(const Distribution *distribution, ptrdiff_t held);
/** The reverse; -1 for another rank's column. */
int distributed_held(const Distribution *distribution, ptrdiff_t column);
/** A copy of this rank's columns of `all`. */
MUST_USE bool distributed_gather(const Distribution *distribution, View all, Matrix *held,
                                 Error *err);

/** Ends a collective computation: true if it went well on every rank. */
MUST_USE bool distributed_finish(const Distribution *distribution, bool ok, Error *err);
/** Combines the ranks' matrices entry by entry, and leaves the result on all. */
MUST_USE bool distributed_combine(const Distribution *distribution, Combination how, Matrix *values,
                                  Error *err);
/** All n columns, from the ones that each rank holds. */
MUST_USE bool distributed_share(const Distribution *distribution, View held, ptrdiff_t n,
                                Matrix *all, Error *err);

/** krylov_leading for an operator whose calls are collective. Rank 0 steers, so that ranks whose
 * rounding differs cannot part ways; every rank gets the result. */
MUST_USE bool distributed_leading(const Distribution *distribution, const Operator *op, int k,
                                  const Monitor *monitor, Matrix *values, Matrix *vectors,
                                  Error *err);
