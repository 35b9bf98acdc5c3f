/* What the methods that update W and H in turn have in common. Each row of W depends only on that
 * row of the spectra, so one pass over them yields X H', the new W and then W'X. Fits of several
 * source counts make their passes together, and so fetch the spectra from memory once. */
#pragma once

#include "kernels/updates.h"
#include "linalg/panels.h"
#include "methods/factorisation/sparse_spectra.h"
#include "methods/method.h"

/** W (d by k), or the transpose of H (n by k). */
typedef struct {
    Block values;
    Block gram;   /* k by k: the inner products of its columns */
    Block target; /* the spectra times the other factor; for W, only the current panel's rows */
} HeldFactor;

/** One fit. A method's own state begins with it. */
typedef struct Alternation Alternation;

/** Updates the rows of W that belong to panel p. */
typedef void PanelRule(Alternation *a, ptrdiff_t p, Block w);

/** A pass runs its rule on every panel, and refreshes h.target and w.gram. */
typedef struct {
    PanelRule *rule;     /* NULL leaves W as it is */
    bool reads_original; /* as well as the spectra that the method changes */
} AlternationPass;

struct Alternation {
    Workspace space;
    const Panels *original; /* the spectra, which all the fits share */
    Panels spectra;         /* the same, or a copy to change; without storage if they are sparse */
    SparseSpectra sparse;
    HeldFactor w, h;
    Block spare;    /* as tall as a panel of W and as H', and k wide */
    double *scales; /* room for one number per source */
    Fetch ahead;    /* what the current panel's products have yet to fetch */
    int iterations, most_iterations;
    AlternationPass pass; /* the next */
    Fit *fit;             /* for diagnostics */
};

/** Makes W (d by k) and the transpose of H (n by k), as starts.h does. */
typedef bool Start(const Training *train, int k, Matrix *w, Matrix *h, Error *err);

typedef struct {
    const Method *method;
    Start *start;
    bool changes_spectra; /* so that each fit needs a copy, and their zeros do not last */
    size_t state_size;
    /** Does all the work between two passes, and sets `pass`. False if the fit has ended. It is
     * first called with both Gram matrices and h.target up to date, and its own state zero. */
    bool (*advance)(Alternation *a);
} AlternationScheme;

/** Method.fit_together, given the scheme. */
MUST_USE bool alternation_fit(const AlternationScheme *scheme, const Training *train,
                              const FitOrder *orders, int count, Error *err);
/** Panel p's rows of X H', in w.target. */
Block alternation_target(Alternation *a, ptrdiff_t p);

void factor_refresh_gram(HeldFactor *factor);

/** Method.cost, where an iteration is one pass and one update of H. */
double alternation_cost(double points, double samples, double k, double iterations);
