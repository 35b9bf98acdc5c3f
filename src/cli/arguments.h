/* From a command's words to its Invocation. */
#pragma once

#include "cli/cli.h"

/** Fills `call`'s settings, arguments and flags from the NULL-ended `words`. A job file is read
 * only if `reads_job`; flags override it. */
bool arguments_parse(const Command *command, char **words, bool reads_job, Invocation *call,
                     spectrial_error *err);
