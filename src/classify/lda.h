/* Linear discriminant analysis. Features are columns; a negative label leaves a column out. */
#pragma once

#include "classify/calibration.h"
#include "stage/stage.h"

/** Class c scores weights[:, c] . (f - centre) + offsets[c]. */
typedef struct {
    Matrix weights; /* features by classes */
    Matrix centre;  /* features by 1 */
    Matrix offsets; /* classes by 1; minus infinity for a class that training lacks */
    Matrix between; /* classes by classes: inner products of the whitened class means */
    int rank;       /* of the within-class covariance, after any shrinkage */
    int floored;    /* directions without variance along which the classes differ */
} Lda;

typedef struct {
    int class_count;
    int priors;           /* PRIORS_* */
    int shrinkage;        /* SHRINKAGE_* */
    double ridge;         /* as a share of the mean within-class variance; 0 for none */
    ptrdiff_t dimensions; /* that this mean is over, if the features stand for more */
} LdaOptions;

static inline LdaOptions lda_options(const Settings *settings, int class_count)
{
    double ridge =
        settings->shrinkage == SHRINKAGE_RIDGE ? settings_number(settings, "shrinkage") : 0;
    return (LdaOptions){class_count, settings->priors, settings->shrinkage, ridge, 0};
}

/** Whether Ledoit and Wolf's shrinkage applies to k features of n spectra. */
static inline bool lda_shrinks(LdaOptions options, ptrdiff_t k, int n)
{
    return options.shrinkage == SHRINKAGE_LEDOIT_WOLF
           || (options.shrinkage == SHRINKAGE_AUTO && 2 * k > n);
}

/** The LDA as the last stage of a saved pipeline. Its features are the classes' scores. */
extern const Stage stage_lda;

/** The pooled covariance divides by spectra minus classes, as MATLAB and R's MASS do. */
MUST_USE bool lda_fit(View features, const int *labels, LdaOptions options, Lda *lda, Error *err);
/** Log posteriors up to a constant per column, classes by cases. */
MUST_USE bool lda_scores(const Lda *lda, View features, Matrix *scores, Error *err);
/** The two leading canonical discriminants of each case; NaN where there are fewer. */
MUST_USE bool lda_plane(const Lda *lda, View features, Matrix *plane, Error *err);
void lda_free(Lda *lda);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lda, lda_free)
