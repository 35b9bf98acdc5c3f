/* Balanced error rates with intervals from resampling patients. */
#pragma once

#include "analysis/results/saved_study.h"
#include "analysis/stats/estimate.h"
#include "core/matrix.h"

/** One estimate per column of `rates`, which holds each member's share of wrong predictions. All
 * columns see the same resamples: whole patients, drawn within their commonest class. */
MUST_USE bool bootstrap_bers(const SavedStudy *study, const Members *members, View rates,
                             Estimate *estimates, Error *err);
