/* From the files that the settings name to one checked cohort. */
#pragma once

#include "import/align.h"

/** Reads, bins, joins and checks every input. The result has one axis cut to `range`, finite
 * intensities and unique ids, and duplicate spectra share a patient. A patient is never blank, but
 * a class, centre, batch or date may be "". Its notes say what was changed; the caller tells them.
 */
Cohort *cohort_read(const Settings *settings, const Monitor *monitor, Error *err);

/** Reads new spectra as a model's were read, by its ImportRecords, and puts them on its axis. Each
 * file is treated alone, and is refused if it does not cover the axis. Labels are optional, and ids
 * and spectra may repeat. */
Cohort *cohort_read_onto(const Settings *settings, const Axis *axis, const GArray *imports,
                         const Monitor *monitor, Error *err);

/** A copy of the cohort, binned, cut and resampled as a file would be: as the settings say or, if
 * `onto` is not NULL, onto that axis. */
Cohort *cohort_reshape(const Cohort *cohort, const Settings *settings, const Axis *onto,
                       Error *err);
