/* cohort.nc: a checked cohort as read, before any transform or normalisation. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

/** The file appears whole or not at all. */
MUST_USE bool cohort_save(const Cohort *cohort, const Settings *settings, const char *path,
                          Error *err);
/** Refuses a path that is one of the inputs, or that holds anything but an earlier cohort file. */
MUST_USE bool cohort_may_replace(const char *path, const Settings *settings, Error *err);
