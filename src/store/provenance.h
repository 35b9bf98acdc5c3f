/* What every saved file says about where it came from. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"
#include "store/dataset.h"

/** Sets the attributes `settings` (a job file without paths), `imports`, `input_sha256`,
 * `libraries`, `instruction_set` and `simulated`. */
void provenance_add(Dataset *dataset, const Settings *settings, const Cohort *cohort);

/** Adds the dimensions `sample` and `point`; `axis(point)`; `sample(sample)`, the ids; each other
 * label, the class under `class_variable`; the columns of numbers; and `note(note)` with
 * `note_detail(note)`. */
void provenance_add_cohort(Dataset *dataset, const Cohort *cohort, const char *class_variable);
