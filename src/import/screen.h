/* Leaving out the spectra from FIDs that cannot be trusted. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

/** Drops those that could not be referenced, or that fail `min-snr` or `max-linewidth`. A note for
 * each cause counts them by class and centre, and names them. Fails if none is left. */
MUST_USE bool screen_cohort(Cohort *cohort, const Settings *settings, Error *err);
