/* The report on a delivery of spectra: what each centre sent, and which spectra to look at. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

/** Writes report.html, tables/ and figures/ in `folder`, which it makes. The page names spectra. */
MUST_USE bool delivery_report(const Cohort *cohort, const Settings *settings, const char *folder,
                              const Monitor *monitor, Error *err);
