/* The bandwidths of a diffusion map's kernel (Berry and Harlim 2016). All distances are squared. */
#pragma once

#include "linalg/neighbours.h"

/** What a spectrum's bandwidth is estimated with. */
typedef struct {
    double epsilon, dimension;
    double least_radius;
    View radius; /* 1 by n: each training spectrum's typical distance to its nearest */
} Density;

typedef struct {
    double epsilon;   /* the power of two at which the sum of the kernel grows fastest */
    double dimension; /* what that growth implies */
    double flat;      /* an epsilon above every distance */
} Tuning;

/** Collective: tunes on all neighbour pairs, whose distances are divided by `width` at both ends.
 */
MUST_USE bool bandwidth_tune(const Distribution *distribution, const Neighbours *neighbours,
                             const double *width, Tuning *tuning, Error *err);

/** Collective: learns from the held spectra's neighbours. `density` borrows `radius`. */
MUST_USE bool bandwidth_learn(const Distribution *distribution, int n, const Neighbours *neighbours,
                              Matrix *radius, Density *density, Error *err);
/** Each query's bandwidth, its density to the power -1 / (dimension + 2), as a row. */
MUST_USE bool bandwidth_estimate(const Density *density, const Neighbours *neighbours,
                                 Matrix *bandwidth, Error *err);

/** weights = exp(-distance / (4 epsilon own width) - shift) over one query's neighbours. Returns
 * the shift, which makes the largest weight 1. */
double bandwidth_kernel(const Neighbours *neighbours, ptrdiff_t query, double epsilon, double own,
                        const double *width, double *weights);
