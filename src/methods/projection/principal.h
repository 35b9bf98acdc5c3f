/* Principal components, for PCA, ICA and the start of UMAP. */
#pragma once

#include "methods/method.h"

typedef struct {
    /** With spectra: the mean spectrum and the unit axes, d by k. With only their inner products
     * (`dual`): the mean column of those, and axes for such columns, n by k. */
    Matrix origin, axes;
    bool dual;
    Matrix squares;              /* k by 1: the squared singular values of the centred spectra */
    Matrix scores;               /* n by k, orthonormal */
    int alive;                   /* the axes after these are zero */
    double total, centred_total; /* sums of squares of the spectra */
} Principal;

MUST_USE bool principal_fit(const Training *train, int k, Principal *principal, Error *err);
/** Records the dead components and, for every count from `first`, the reconstruction error. */
void principal_diagnose(const Principal *principal, int first, Fit *fit);
/** Moves the origin into the fit, and `axes` under `name`. */
void principal_keep(Principal *principal, const char *name, Matrix *axes, Fit *fit);
/** Projects cases on the first k of the axes that were kept under `name`. */
MUST_USE bool principal_project(const Fit *fit, const char *name, const Cases *cases, int k,
                                Matrix *features, Error *err);
double principal_cost(double points, double samples, double k, double iterations);

void principal_free(Principal *principal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Principal, principal_free)
