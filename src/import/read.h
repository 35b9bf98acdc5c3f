/* From the files that the settings name to one checked cohort. */
#pragma once

#include "import/align.h"

/** Reads, bins, joins and checks every input. The result has one axis cut to `range`, finite
 * intensities and unique ids, and duplicate spectra share a patient. A patient is never blank, but
 * a class, centre, batch or date may be "". Its notes say what was changed; the caller tells them.
 */
Cohort *cohort_read(const Settings *settings, const Monitor *monitor, Error *err);

/** Reads new spectra onto a model's axis; the settings must bin as the model's did. Each file is
 * treated alone, and is refused if it does not cover the axis. Labels are optional, and ids and
 * spectra may repeat. */
Cohort *cohort_read_onto(const Settings *settings, Axis axis, const Monitor *monitor, Error *err);
