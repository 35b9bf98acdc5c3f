/* Inner products of many spectra. Each is summed in one fixed order, so its bits depend on its two
 * spectra alone, which BLAS does not promise. */
#pragma once

#include "core/matrix.h"
#include "kernels/precision.h"

/** The points are summed in stretches of this many, and the stretches are added in doubles. */
enum { CROSS_DEPTH = 200, CROSS_SINGLE_DEPTH = 400 };

/** product[i, j] += (a[:, i] - origin) . (b[:, j] - origin). `origin`
 * is NULL for zero. If `b` is `a`, `product` must be symmetric, and half the work is saved. */
TYPED_KERNEL(bool, cross_into,
             (View a, View b, const double *origin, const Monitor *monitor, Matrix *product,
              Error *err));

/** One inner product, with the bits that cross_into gives it in doubles. */
KERNEL(double, cross_pair, (const double *a, const double *b, ptrdiff_t n));

/** Each column's squared length, and a number that seldom agrees for different columns. */
KERNEL(void, cross_summarise, (View x, double *squares, double *fingerprints));

/** sum[:, k] += (spectra - origin) . weights[k, :] */
KERNEL(void, cross_accumulate, (View spectra, const double *origin, View weights, Matrix *sum));

/** cross_into, allocating `product`. */
MUST_USE static inline bool cross(View a, View b, const double *origin, const Monitor *monitor,
                                  Matrix *product, Error *err)
{
    return matrix_alloc(product, a.cols, b.cols, err)
           && DISPATCH(cross_into)(a, b, origin, monitor, product, err);
}
