/* Removing differences between sites (centres or batches). Classes play no part, so a held-out
 * label is never needed and a class that is confounded with a site is never amplified. */
#pragma once

#include "core/cohort.h"

/** A spectrum x of site s becomes x * scale[:, s] + offset[:, s]. Empty: no harmonisation. */
typedef struct {
    Matrix scale, offset; /* points by sites; the identity for a site not seen in training */
    bool *seen;           /* per site */
} Harmoniser;

/** Refuses a site with several spectra, all of one class. Correcting it would erase that class, and
 * correcting only the others would make its own effect the mark of that class. */
MUST_USE bool harmoniser_check_classes(const Cohort *cohort, Label site_label, const int *classes,
                                       Error *err);
/** `method` is a HARMONISE_* constant; `sites` has one entry per training spectrum. */
MUST_USE bool harmoniser_learn(int method, View training, const int *sites, int site_count,
                               Harmoniser *harmoniser, Error *err);
/** In place. A spectrum whose site is negative or unseen stays as it is. */
void harmoniser_apply(const Harmoniser *harmoniser, Matrix *spectra, const int *sites);
void harmoniser_free(Harmoniser *harmoniser);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Harmoniser, harmoniser_free)
