/* Help, generated from the tables of commands, settings and methods. The caller frees each text. */
#pragma once

#include "cli/cli.h"

#define HELP_PURPOSE "which decomposition of a cohort's spectra best tells its diagnoses apart"
#define HELP_INPUT                                                                                 \
    "The input is spectra, a YAML job file, or a job file followed by spectra. Flags override "    \
    "the job."
#define HELP_STATUSES "0 done, 2 wrong usage or input, 75 stopped and resumable, 1 anything else."

/** How a terminal or the man page lays out a list of terms. */
typedef struct {
    void (*heading)(GString *out, const char *title);
    void (*entry)(GString *out, const char *term, const char *explanation);
} HelpStyle;

/** The command's flags that are not settings. */
void help_append_flags(GString *out, const Command *command, const HelpStyle *style);
/** The command's settings; all of them for NULL. */
void help_append_settings(GString *out, const Command *command, const HelpStyle *style);

char *help_overview(void);
char *help_command(const Command *command);
/** Every setting and method, in Markdown: the page docs/settings.md. */
char *help_reference(void);
