/* Removing differences between sites (centres or batches). Classes play no part, so a held-out
 * label is never needed and a class that is confounded with a site is never amplified. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

/** One spectrum cannot tell its site from its patient, and centring it would erase it. A site with
 * fewer training spectra than this is left uncorrected. */
enum { SITE_LEAST_SPECTRA = 2 };

/** The label that `harmonise` goes by, LABEL_CENTRE or LABEL_BATCH; LABEL_COUNT without
 * harmonisation. Refuses a cohort that lacks the label. */
MUST_USE bool harmonise_label(const Settings *settings, const Cohort *cohort, Label *label,
                              Error *err);

/** Refuses a site with several spectra, all of one class. Correcting it would erase that class, and
 * correcting only the others would make its own effect the mark of that class. */
MUST_USE bool harmonise_check_classes(const Cohort *cohort, Label site_label, const int *classes,
                                      Error *err);
