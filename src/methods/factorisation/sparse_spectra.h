/* Spectra that are mostly zeros, such as joined peak lists, held by their nonzeros in floats. */
#pragma once

#include "kernels/nonzeros.h"
#include "linalg/workspace.h"

typedef struct {
    ptrdiff_t *start; /* NULL if the spectra are held densely instead */
    Nonzero *entries;
    Block h, products; /* H and W'X, with the sources along each column */
} SparseSpectra;

/** Leaves `sparse` empty unless the workspace is of floats and skipping the zeros pays. */
MUST_USE bool sparse_spectra_init(Workspace *space, View spectra, int k, SparseSpectra *sparse,
                                  Error *err);
void sparse_spectra_free(SparseSpectra *sparse);

/** Starts a pass, given the transpose of H. */
void sparse_pass_begin(SparseSpectra *sparse, Block h_transposed);
/** The rows of X H' from `first`. */
void sparse_pass_target(const SparseSpectra *sparse, ptrdiff_t first, Block target);
/** Adds to W'X the rows of W from `first`. */
void sparse_pass_add(SparseSpectra *sparse, ptrdiff_t first, Block w);
/** Writes X'W. */
void sparse_pass_end(const SparseSpectra *sparse, Block target);
