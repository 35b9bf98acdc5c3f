/* Which MR spectra may be compared. Echo time changes a spectrum more than a diagnosis does, and
 * field strength changes its multiplets. Spectra that state neither pass every check. */
#pragma once

#include "core/cohort.h"
#include "store/dataset.h"

/** Refuses a cohort of short and long echo times unless `allowed`, and notes lesser differences. */
MUST_USE bool protocol_check_cohort(Cohort *cohort, bool allowed, Error *err);

/** Sets the attributes `echo_time` and `field_strength` to the lowest and highest in the cohort. */
void protocol_record(Dataset *model, const Cohort *cohort);
/** Refuses cases whose echo time is of another kind than any that the model recorded. */
MUST_USE bool protocol_check_cases(const Dataset *model, const Cohort *cases, Error *err);
/** Notes the cases whose echo time or field strength lies outside the model's. */
void protocol_note_cases(const Dataset *model, Cohort *cases);
