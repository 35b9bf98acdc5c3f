/* The report of a study or an exploration (docs/report.md). */
#pragma once

#include "settings/settings.h"
#include "store/dataset_file.h"

/** Writes report.html, tables/ and figures/ into the folder, which exists. Unless NULL, the
 * dataset's `file` is finished while the report is composed, and stays if the report fails.
 *
 * `dataset` is of kind "results", with its statistics, or "explore". Only the report's own
 * `settings` count; the rest are those that the dataset records. */
MUST_USE bool report_write(const Dataset *dataset, DatasetFile *file, const char *folder,
                           const Settings *settings, const Monitor *monitor, Error *err);
