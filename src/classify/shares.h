/* How much an LDA makes of each of its features. */
#pragma once

#include "classify/lda.h"

/** Each feature's part of the squared Mahalanobis distances between the class means, as a share
 * of their sum. They sum to 1; a feature that only cancels noise has none, or a little below.
 * Fills one column for the first `most` features. A negative label leaves a case out. */
MUST_USE bool lda_feature_shares(const Lda *lda, View features, const int *labels, int most,
                                 Matrix *shares, Error *err);
