/* Recognising a model's training spectra without holding them or their ids.
 *
 * A spectrum at unit length is projected on a few fixed random directions, and its fingerprint is a
 * hash of the cell of a fine grid in which it lands. A rescaled or rounded copy lands in that cell
 * or just beside it. */
#pragma once

#include <stdint.h>

#include "core/matrix.h"

typedef struct {
    Matrix hashes; /* one ascending column; empty in a model of format 1 */
    double width;  /* of a cell */
} Fingerprints;

MUST_USE bool fingerprints_learn(View spectra, Fingerprints *prints, Error *err);

/** For each spectrum: whether it is one of those that were learnt, and its own fingerprint. */
MUST_USE bool fingerprints_find(const Fingerprints *prints, View spectra, bool *known,
                                uint64_t *own, Error *err);
