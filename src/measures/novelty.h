/* How unlike the training spectra a new one is, whatever the method: its Mahalanobis distance under
 * probabilistic PCA (Tipping and Bishop 1999), which sees new peaks as well as extreme mixtures. */
#pragma once

#include "core/matrix.h"

typedef struct {
    Matrix mean;      /* points by 1 */
    Matrix axes;      /* points by q */
    Matrix variances; /* q + 1 by 1: along each axis, then per direction outside them */
} Novelty;

/** Centres `training` in place. */
MUST_USE bool novelty_learn(Matrix *training, const Monitor *monitor, Novelty *novelty, Error *err);
/** One distance per spectrum, which never depends on the others. */
MUST_USE bool novelty_distances(const Novelty *novelty, View spectra, double *distances,
                                Error *err);
/** The distance that a new, ordinary spectrum exceeds with a chance of at most 1%, or of
 * 1 / (count + 1) if that is more. Sorts the held-out distances. */
double novelty_threshold(double *held_out, int count);
void novelty_free(Novelty *novelty);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Novelty, novelty_free)
