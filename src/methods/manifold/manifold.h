/* What the methods on a neighbour graph share: the distances among the training spectra, and the
 * search for a new spectrum's neighbours among them. */
#pragma once

#include "linalg/neighbours.h"
#include "methods/projection/embedding.h"

typedef struct {
    int count;         /* of training spectra */
    double neighbours; /* that the method will want for each */
    bool lent;         /* they outlive the fit */
    const Distribution *distribution;
    Distances distances; /* from the held spectra to all */
    Matrix squares, fingerprints, held, held_squares;
    BoundedGram gram;       /* the held columns, unless the caller gave them or they are too many */
    Matrix origin, centred; /* only where gram_resolves fails */
} Manifold;

/** `distribution` is NULL, or train->distribution for a method that DISTRIBUTES. */
MUST_USE bool manifold_open(const Training *train, const Distribution *distribution, Metric metric,
                            double neighbours, Manifold *manifold, Error *err);
void manifold_free(Manifold *manifold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Manifold, manifold_free)

/** Collective: records the neighbours used and the duplicates that they reveal. */
MUST_USE bool manifold_diagnose(const Manifold *manifold, const Neighbours *neighbours, Fit *fit,
                                Error *err);

/** Fills `features`, whose rows say how many are wanted, for spectra that have these neighbours
 * among the training spectra. May overwrite the distances. */
typedef bool Placement(const Fit *fit, Neighbours *neighbours, const Monitor *monitor,
                       Matrix *features, Error *err);

/** Collective: adds what manifold_transform needs to an otherwise complete fit. Given spectra,
 * that includes them and their own projections, placed from the held spectra's `neighbours`. */
MUST_USE bool manifold_keep(Manifold *manifold, Placement *place, Neighbours *neighbours, Fit *fit,
                            Error *err);

/** A Method's transform, from up to `neighbour_count` neighbours of each case. */
MUST_USE bool manifold_transform(const Fit *fit, const Cases *cases, int k, Metric metric,
                                 double neighbour_count, Placement *place, Matrix *features,
                                 Error *err);

/** Rough seconds to find the neighbours. */
double manifold_cost(double points, double samples);
