/* Dense products and small decompositions on BLAS and LAPACK. Each allocates its result. */
#pragma once

#include "core/matrix.h"

typedef enum { AS_IS, TRANSPOSED } Orientation;

/** The BLAS library's make, and the kernels that it chose for this processor. */
const char *dense_library(void);
const char *dense_kernels(void);

MUST_USE bool dense_product(View a, Orientation a_as, View b, Orientation b_as, Matrix *product,
                            Error *err);
/** The inner products of the columns of `x`, both triangles. */
MUST_USE bool dense_gram(View x, Matrix *gram, Error *err);
/** The lower triangle of factor m m' if `of_rows`, and else of factor m' m. */
MUST_USE bool dense_self_product(View m, bool of_rows, double factor, Matrix *product, Error *err);
/** All eigenpairs of symmetric `a`, from its lower triangle, largest first. `values` is n by 1. */
MUST_USE bool dense_eigen(View a, Matrix *values, Matrix *vectors, Error *err);
/** The pseudo-inverse, ignoring singular values at or below `cutoff` times the largest. */
MUST_USE bool dense_pseudo_inverse(View a, double cutoff, Matrix *inverse, Error *err);

double dense_dot(const double *x, const double *y, ptrdiff_t n);
double dense_norm(const double *x, ptrdiff_t n);
/** Negates `x` if its largest-magnitude entry is negative, and returns the sign applied. */
double dense_fix_sign(double *x, ptrdiff_t n);
