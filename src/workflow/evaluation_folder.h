/* The output folder of `evaluate` and of `pool`. */
#pragma once

#include "analysis/evaluation/evaluation.h"

/** Refuses a folder in which anything but the same command's earlier output would be replaced. */
MUST_USE bool evaluation_folder_check(const char *folder, bool pooled, Error *err);
/** Writes evaluation.nc and the report, and returns the summary. No file whose SHA-256 stands in
 * the text `inputs` is replaced. */
char *evaluation_folder_write(const Evaluation *evaluation, const char *folder, const char *inputs,
                              const Monitor *monitor, Error *err);
