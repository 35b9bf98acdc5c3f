/* The memory of one fit's iterations, in its precision, and the way from and to doubles. */
#pragma once

#include "kernels/block.h"

/** Owns the blocks that are taken from it. Starts zeroed, but for the precision. */
typedef struct {
    Precision precision;
    GPtrArray *owned;
} Workspace;

/** Zeros, with every column padded to whole cache lines. */
MUST_USE bool workspace_padded(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Block *block,
                               Error *err);
/** Zeros, with stride == rows. */
MUST_USE bool workspace_packed(Workspace *space, ptrdiff_t rows, ptrdiff_t cols, Block *block,
                               Error *err);
/** A padded copy. */
MUST_USE bool workspace_copy(Workspace *space, View from, Block *block, Error *err);
void workspace_free(Workspace *space);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workspace, workspace_free)

/** Copies into a block that is already at least as large. */
void block_assign(Block to, View from);
/** Copies into a matrix that is already at least as large. */
void block_widen(Block from, Matrix *to);
/** The same, allocating the matrix. */
MUST_USE bool block_to_matrix(Block from, Matrix *to, Error *err);
/** The sum of the products of the entries, for blocks of one layout. */
double block_dot(Block a, Block b);
