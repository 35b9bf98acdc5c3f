/* Metabolomics Workbench's mwTab files. */
#pragma once

#include "io/source.h"
#include "settings/settings.h"

#define WORKBENCH_MARK "#METABOLOMICS WORKBENCH"

/** The data block as a tab-separated table, with rows for the samples' subjects and factors. The
 * features keep their line numbers. Nothing is taken from the lines that name people. */
char *workbench_table(Bytes text, const Settings *settings, Error *err);
