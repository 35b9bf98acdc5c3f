/* The iterations of the recursive underapproximations, which fit one w h' to a residual R. */
#pragma once

#include <stddef.h>

#include "kernels/precision.h"

/** A pass takes this many columns at a time. */
enum { RANK_ONE_GROUP = 4 };

/** What a pass does to the state. Y is the matrix that w h' is fitted to. */
typedef enum {
    /* These take h as given. */
    PASS_DEFLATE,          /* the state is R itself:  R <- [R - w h']+ */
    PASS_LAGRANGIAN_START, /* the state is Y = R - L: L <- [w h' - R]+ */
    PASS_LAGRANGIAN_RELAX, /* L <- step L */
    PASS_ADMM_START,       /* the state is Y <- min(R, w h') */
    /* These first find h = [Y'w]+. */
    PASS_LAGRANGIAN, /* L <- [L - step (R - w h')]+ */
    PASS_ADMM_FIRST, /* the state was Y and becomes the multiplier G */
    PASS_ADMM,       /* Y = R + min(G, 0); V = R - w h' + G; G <- min(V, V / 2) */
} PassRule;

/** The arrays are all of floats or all of doubles. */
typedef struct {
    const void *residual;
    void *state;
    ptrdiff_t rows, cols, stride; /* whole vectors, and whole groups */
    const void *w;
    double step;
    bool backwards;      /* start at the last columns, which the pass before left in the cache */
    void *column_scores; /* h is their positive part */
    void *row_scores;    /* receives Y h / |h| for the new Y */
} Pass;

/** Finds h, updates the state and forms the next product, reading each matrix once. */
TYPED_KERNEL(void, rank_one_pass, (PassRule rule, const Pass *pass));

typedef struct {
    double length;   /* of [scores - threshold]+ */
    double moved;    /* how far the unit vector went */
    double nonzeros; /* how many scores exceed the threshold */
} Direction;

/** Sets `unit` to the direction of [scores - threshold]+, or leaves it if that is zero. Both
 * arrays are read to the end of their last vector, where they must not pass the threshold. */
TYPED_KERNEL(Direction, rank_one_direction,
             (const void *scores, double threshold, ptrdiff_t count, void *unit));
