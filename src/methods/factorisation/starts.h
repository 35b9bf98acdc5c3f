/* Where the factorisations start. A factor has one column per source, so H is held transposed. */
#pragma once

#include "methods/method.h"

/** NNDSVDa (Boutsidis and Gallopoulos 2008): w is d by k and h is n by k. */
MUST_USE bool start_nndsvd(const Training *train, int k, Matrix *w, Matrix *h, Error *err);

/** From k-means, or from train->clusters: h (n by k) is each spectrum's membership plus 0.2.
 * Unless NULL, `centroids` (d by k) gets the clusters' means, and `weights` (n by k) gets h with
 * each column divided by its cluster's size. */
MUST_USE bool start_clusters(const Training *train, int k, Matrix *centroids, Matrix *h,
                             Matrix *weights, Error *err);
