/* What is derived from a study's results while its spectra are at hand. */
#pragma once

#include "store/dataset.h"
#include "study/study.h"

/** Adds the statistics and the peaks. `cohort` is the study's. */
MUST_USE bool analyse_results(const Study *study, const Cohort *cohort, Dataset *results,
                              Error *err);
