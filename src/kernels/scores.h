/* What follows from the LDA's scores, classes by cases. The lanes are cases, so a case's result
 * does not depend on which others come with it. */
#pragma once

#include "core/matrix.h"
#include "kernels/isa.h"

/** Whose exponentials and logarithms: the vectors', or the C library's, which are slower and give
 * the last digits of a released model or study. */
typedef enum { DIGITS_OF_VECTORS, DIGITS_OF_LIBRARY } LastDigits;

/** Each case's class of highest score; ties go to the first. */
KERNEL(void, winners_find, (View scores, int *winners));
/** Replaces the scores by each class's posterior log-odds against the rest. */
KERNEL(void, log_odds_replace, (Matrix * scores, LastDigits digits));
/** The squared distance of each case's posteriors from its label (Brier 1950). */
KERNEL(void, brier_each, (View scores, const int *labels, double *distances));

/** For each losing class of each case, its gap g below the winner and ln(1 + g), in the kernels'
 * own order. */
typedef struct {
    ptrdiff_t count, rivals;
    double *terms;     /* room for 2 * rivals * count, with count rounded up to MATRIX_ALIGN */
    double *weights;   /* per case; they sum to 1 */
    double target[2];  /* the weighted mean of the true classes' terms */
    double logarithms; /* the sum of all second terms */
} Gaps;

/** The mean negative log-likelihood at one pair of coefficients, with its derivatives. */
typedef struct {
    double at[2], value, slope[2], curvature[2], cross;
} Loss;

/** Fills `gaps`, given its sizes and weights, from the finite scores of `cases`. A share `doubt` of
 * each case counts for its strongest wrong class. */
KERNEL(void, gaps_fill,
       (View scores, const int *labels, const int *cases, double doubt, Gaps *gaps));
KERNEL(Loss, gaps_loss, (const Gaps *gaps, double linear, double logarithmic));
