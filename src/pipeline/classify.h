/* The LDA on a decomposition's features, once or across folds. */
#pragma once

#include "classify/downdate.h"
#include "design/folds.h"
#include "pipeline/pipeline.h"

/** Trains configuration c's LDA on the members that `labels` marks, and scores all. `shared`
 * starts empty, and saves work between calls with the same decomposition and labels. */
MUST_USE bool classify(const Request *request, const Decomposition *decomposition, int c,
                       const int *labels, Downdate *shared, Lda *lda, Matrix *scores, Error *err);

/** What a cross-validation finds of one configuration. */
typedef struct {
    double ber, brier; /* over the spectra that were scored; both weigh the classes alike */
    int failed_folds;  /* whose spectra are left unscored */
    Calibration calibration;
} Validated;

/** Cross-validates each configuration within the `training` members. `fold_of` counts from 0 up to
 * `folds`. With `refits`, the decomposition is fitted anew in each fold; else `outer` serves. */
MUST_USE bool cross_validate(const Request *request, const Decomposition *outer, bool refits,
                             const Population *training, const int *fold_of, int folds,
                             Validated *found, Error *err);
