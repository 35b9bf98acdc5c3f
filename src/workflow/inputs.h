/* How every collective workflow starts. */
#pragma once

#include "parallel/share.h"

typedef struct {
    Settings *settings;  /* the master's, on every rank */
    SharedCohort shared; /* preprocessed; the master's alone until share_cohort */
} Inputs;

/** Collective. Without a `cohort`, the master reads the files that its settings name. */
MUST_USE bool inputs_open(Team *team, const Settings *settings, const Cohort *cohort,
                          const Monitor *monitor, Inputs *inputs, Error *err);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_free)
