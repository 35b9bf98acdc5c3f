/* A model that stands for a study's winner. */
#pragma once

#include "core/error.h"

/** Refuses a model that was not fitted to the very files that the study in `folder` read. */
MUST_USE bool refit_check_inputs(const char *folder, const spectrial_model *model, Error *err);
