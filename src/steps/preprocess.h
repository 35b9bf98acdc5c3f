/* The steps that treat each spectrum alone and learn nothing. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

/** Baseline, transform and normalisation, in place. A cohort that borrows its intensities gets its
 * own copy first. All-zero spectra are left out, with a note that names them. */
MUST_USE bool preprocess_cohort(Cohort *cohort, const Settings *settings, Error *err);

/** The same steps on bare spectra. Sets filled[j] where spectrum j is not all zero afterwards. */
MUST_USE bool preprocess_spectra(Matrix *spectra, const Axis *axis, const Settings *settings,
                                 bool *filled, Error *err);
