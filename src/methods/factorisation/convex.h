/* Convex NMF, X ~ XAH with A, H >= 0 (Ding, Li and Jordan 2010), and its discriminant form. */
#pragma once

#include "kernels/block.h"
#include "methods/method.h"

#define CONVEX_REFERENCE                                                                           \
    "Ding C, Li T, Jordan MI (2010). Convex and semi-nonnegative matrix factorizations. IEEE "     \
    "Transactions on Pattern Analysis and Machine Intelligence 32(1):45-55."

/** Method.fit for |X - XAH|^2 + alpha * within - beta * between, the class scatters being those of
 * XAH. Reads the labels only if alpha or beta is not zero. */
MUST_USE bool convex_fit(const Method *method, const Training *train, int k, double alpha,
                         double beta, Fit *fit, Error *err);
/** Records the fit whose sources are X * weights; see factors_finish. */
MUST_USE bool convex_finish(const Method *method, const Training *train, Block weights,
                            Block h_transposed, Fit *fit, Error *err);
