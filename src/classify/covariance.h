/* The LDA's within-class covariance: the ways to solve with it. */
#pragma once

#include "classify/lda.h"

/** Training features, sorted by class and centred on their class means. */
typedef struct {
    Matrix residuals;     /* features by spectra */
    Matrix means;         /* features by classes, less Lda.centre */
    Matrix scale;         /* per feature: its deviation within classes, or failing that between */
    const int *sizes;     /* per class */
    const double *priors; /* per class */
    int classes_present;
} ClassScatter;

/** Below this share of a standardised feature's variance, a direction counts as having none. */
#define VARIANCE_FLOOR 1e-8
/** A deviation below this share of the values is rounding. */
#define ROUNDING_SHARE 1e-13

/* Each sets lda->weights to the inverse covariance times the means, and spoils the residuals. */
MUST_USE bool covariance_solve_pooled(ClassScatter *scatter, Lda *lda, Error *err);
/** Ledoit and Wolf (2004), class by class on standardised features. */
MUST_USE bool covariance_solve_shrunk(ClassScatter *scatter, Lda *lda, Error *err);
/** The pooled covariance plus a multiple of the identity. */
MUST_USE bool covariance_solve_ridged(ClassScatter *scatter, LdaOptions options, Lda *lda,
                                      Error *err);

/** Overwrites b with (I + sign v v')^-1 b, through the smaller of v's two Gram matrices. Fails if a
 * squared pivot of that matrix's Cholesky factor is below `least`. */
MUST_USE bool covariance_solve_update(View v, double sign, double least, Matrix *b, Error *err);
/** The same for (I + excess), given by its lower triangle, which is spoiled. */
MUST_USE bool covariance_solve_near_identity(Matrix *excess, double least, Matrix *b, Error *err);

/** The priors of classes of these sizes, for the caller to free. */
double *lda_priors(const int *sizes, LdaOptions options, int *count, int *classes_present);
/** Sets `between` and the offsets from the weights. */
MUST_USE bool lda_finish(View means, const double *priors, Lda *lda, Error *err);
