/* Whether centre, batch or date could account for a result (docs/methods/statistics.md). */
#pragma once

#include "analysis/results/saved_study.h"

void confounding_define(const SavedStudy *study);
/** Returns whether the nested predictions carry information on class within the centres, batches
 * and stretches of time that the cohort has. `below_chance`: the selected BER is so beyond doubt.
 */
bool confounding_fill(const SavedStudy *study, const Members *members, bool below_chance);
