/* What the embeddings share. */
#pragma once

#include "methods/method.h"

/** For embedding_part: any size will do. */
enum { ANY_SIZE = -1 };

/** A part of a fit, which may have come from a file, with its shape checked. */
MUST_USE bool embedding_part(const Fit *fit, const char *name, ptrdiff_t rows, ptrdiff_t cols,
                             View *part, Error *err);

/** How many of these descending eigenvalues are above both `noise` and 1e-12 of the first. */
int embedding_alive(const Matrix *eigenvalues, double noise);
/** Records, for every count, that the components after the first `alive` are dead. */
void embedding_diagnose_dead(Fit *fit, int alive);

/** Collective: subtracts the row and column means from the held columns of a symmetric matrix.
 * `means` gets those of all its columns. */
MUST_USE bool embedding_centre(const Distribution *distribution, Matrix *columns, Matrix *means,
                               Error *err);
/** Turns eigenvectors of a centred matrix into the axes along which a new column of that matrix,
 * less the means, gives its coordinates (Gower 1968). Dead axes become zero. */
void embedding_dual_axes(const Matrix *eigenvalues, int alive, Matrix *vectors);
