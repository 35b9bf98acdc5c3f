/* What R-NMU, S-NMU and ADMM NMU share: fit one non-negative w h' under the residual, take it
 * away, and repeat (Gillis and Glineur 2010). */
#pragma once

#include "kernels/rank_one.h"
#include "linalg/workspace.h"
#include "methods/method.h"

/** The rows or the columns of the residual, called lines, with the factor that runs along them.
 * A solver may reorder the lines; the arrays follow that order. */
typedef struct {
    ptrdiff_t count;   /* with the zero lines that pad it to whole granules */
    ptrdiff_t granule; /* passes take whole granules */
    ptrdiff_t stride;  /* from one line to the next */
    ptrdiff_t active;  /* passes visit the first lines only; see screening.h */
    int *origin;       /* each line's place in the spectra */
    Block score;       /* Y h / |h| for rows, Y'w for columns */
    Block unit;        /* w for rows, h / |h| for columns */
} Side;

/** One component's problem. The solver receives the start in `unit` and `weight`, and leaves its
 * answer there. */
typedef struct {
    const Training *train;
    Workspace space;
    Block residual, state;
    Matrix spare; /* holds the state, and between components the residual in doubles */
    Side rows, columns;
    double weight;    /* |h|; zero if the solver found nothing */
    int iterations;   /* run for this component */
    bool settled;     /* the solver's stopping rule was met */
    bool is_signed;   /* the residual has negative values, as the first may under `raw` */
    bool backwards;   /* the direction of the next pass */
    ptrdiff_t unseen; /* entries visited since the monitor was last asked */
} RankOne;

typedef struct {
    bool (*solve)(RankOne *problem, Error *err);
    bool stops_early;
} RankOneSolver;

/** Method.fit, given the method's solver. */
MUST_USE bool recursion_fit(const Method *method, RankOneSolver solver, const Training *train,
                            int k, Fit *fit, Error *err);

/** One pass over the active lines. A rule that finds h leaves it in the columns' scores. */
void recursion_pass(RankOne *problem, PassRule rule, double step);
/** Makes a side's factor the direction of its scores above `threshold`, unless there are none. */
Direction recursion_direction(Side *side, double threshold);
/** Counts an iteration, and now and then asks the monitor. */
MUST_USE bool recursion_continue(RankOne *problem, Error *err);

/** Method.cost for a solver that visits about `share` of the residual per pass. */
double recursion_cost(double points, double samples, double k, double iterations, double share);
