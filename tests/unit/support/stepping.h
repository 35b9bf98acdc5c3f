/* Running one learning step on bare matrices. */
#pragma once

#include "steps/steps.h"

/** Fits the step under the job's settings, and applies it to `cases` in place. */
MUST_USE static inline bool step_run(const Stage *step, const Settings *settings,
                                     const Training *train, const int *sites, Matrix *cases,
                                     Fit *fit, Error *err)
{
    *fit = (Fit){.settings = settings};
    return fit_init(fit, 0, err) && step->fit(train, 0, fit, err)
           && step->treat(fit, &(Cases){.sites = sites}, cases, err);
}
