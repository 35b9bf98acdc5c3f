/* The batch script of `submit`: slurm/study.sbatch under a top part of its own. */
#pragma once

#include "settings/settings.h"

/** The sbatch options that the settings name outright, as a NULL-ended list to be freed. */
char **batch_named_options(const Settings *settings);
/** A script that holds the settings themselves, so that later edits to the job file do not reach a
 * queued job. Both paths are absolute. The caller frees it. */
char *batch_script(const Settings *settings, const char *program, const char *folder, Error *err);
