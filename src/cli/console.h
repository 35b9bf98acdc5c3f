/* The standard streams and signals. Control characters in text are escaped. */
#pragma once

#include "cli/cli.h"

/** Notes and progress; a bar on a terminal, periodic lines in a log. Silent unless `speaks`. */
const spectrial_monitor *console_monitor(bool speaks);
/** From now on SIGUSR1, SIGTERM and SIGINT only make the monitor ask to stop. */
void console_catch_signals(void);
/** Text on standard output, after removing any progress bar. NULL writes nothing. */
void console_print(const char *text);
/** One message on standard error, likewise. */
void console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/** Records a fault in the command line. Returns false. */
bool usage_error(spectrial_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
