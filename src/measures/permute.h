/* Permutations of a label that respect patients. */
#pragma once

#include "core/rng.h"

/** What happens if some patient has more than one value of the label. */
typedef enum {
    SWAP_SEQUENCES, /* classes: patients with equally many spectra swap whole label sequences */
    SHUFFLE_WITHIN  /* batches: such a patient's labels are shuffled among its own spectra */
} MixedPatients;

typedef struct Permuter Permuter;

/** The arrays hold a code from 0 for each of `count` spectra. Labels move only among patients of
 * the same commonest `strata`, which may be NULL. Borrows `labels`. */
Permuter *permuter_new(const int *labels, const int *patients, const int *strata, int count,
                       MixedPatients mixed);
/** Writes one permuted label per spectrum. Safe from many threads. */
void permuter_draw(const Permuter *permuter, Rng *rng, int *permuted);
void permuter_free(Permuter *permuter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Permuter, permuter_free)
