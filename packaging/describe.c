/* `describe man DATADIR` and `describe completion` print the man page and the bash completion,
 * from the tables of commands, settings and methods. */
#include <stdio.h>
#include <string.h>

#include "cli/help.h"

/* A line of text after a roff request. \& keeps a leading dot or quote from being one too. */
static void man_line(GString *out, const char *request, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "`", "\\(ga", 0);
    g_string_append_printf(out, "%s\\&%s\n", request, escaped->str);
}

static void man_heading(GString *out, const char *title)
{
    man_line(out, ".SS\n", title);
}

static void man_entry(GString *out, const char *term, const char *explanation)
{
    man_line(out, ".TP\n.B\n", term);
    man_line(out, "", explanation);
}

static const HelpStyle roff = {man_heading, man_entry};

static void man_command(GString *out, const Command *command)
{
    g_autofree char *usage = g_strdup_printf("spectrial %s %s", command->name, command->usage);
    man_heading(out, usage);
    man_line(out, "", command->summary);
    if (command->sections)
        man_line(out, ".PP\nSettings:\n", command->sections);
    help_append_flags(out, command, &roff);
}

static void write_man(GString *out, const char *data_folder)
{
    g_string_append(out, ".TH SPECTRIAL 1 \"\" \"spectrial " SPECTRIAL_VERSION "\"\n.nh\n.ad l\n"
                         ".SH NAME\nspectrial \\- find " HELP_PURPOSE "\n"
                         ".SH SYNOPSIS\n.B spectrial\n.IR COMMAND \" ...\"\n"
                         ".SH DESCRIPTION\n" HELP_INPUT "\n.SH COMMANDS\n");
    for (const Command *command = commands; command->name; command++)
        man_command(out, command);
    g_string_append(out,
                    ".SH SETTINGS\nEach is a flag, and without its dashes a job file's key.\n");
    help_append_settings(out, NULL, &roff);
    g_string_append(out, ".SH EXIT STATUS\n" HELP_STATUSES "\n.SH FILES\n");
    man_entry(out, data_folder,
              "The manual in docs, example jobs in jobs, and a batch script in slurm.");
}

static void complete_flags(GString *out, const Command *command)
{
    g_string_append_printf(out, "        %s) words='--help%s", command->name,
                           command->traits & NEEDS_OUT ? " --out" : "");
    for (const CommandFlag *flag = command->flags; flag->name; flag++)
        g_string_append_printf(out, " --%s", flag->name);
    const spectrial_setting *row = NULL;
    for (size_t r = 0; (row = spectrial_setting_at(r)); r++)
        if (command_takes(command, row))
            g_string_append_printf(out, " --%s", row->key);
    g_string_append(out, "' ;;\n");
}

static void complete_values(GString *out)
{
    const spectrial_setting *row = NULL;
    for (size_t r = 0; (row = spectrial_setting_at(r)); r++) {
        if (!is_kind(row, "choice"))
            continue;
        g_autofree char *words = g_strdelimit(g_strdup(row->values), "|", ' ');
        g_string_append_printf(out, "        --%s) words='%s' ;;\n", row->key, words);
    }
    g_string_append(out, "        --methods) words='");
    for (size_t r = 0; (row = spectrial_method_at(r)); r++)
        if (is_kind(row, "method"))
            g_string_append_printf(out, "%s ", row->key);
    g_string_append(out, "' ;;\n");
}

static void write_completion(GString *out)
{
    g_string_append(out, "# Completion for bash. Where no word fits, bash offers file names.\n"
                         "_spectrial() {\n    local words=\n"
                         "    if ((COMP_CWORD == 1)) || [[ $3 == help ]]; then\n"
                         "        words='help");
    for (const Command *command = commands; command->name; command++)
        g_string_append_printf(out, " %s", command->name);
    g_string_append(out, "'\n    elif [[ $2 == -* ]]; then\n        case ${COMP_WORDS[1]} in\n");
    for (const Command *command = commands; command->name; command++)
        complete_flags(out, command);
    g_string_append(out, "        esac\n    else\n        case $3 in\n");
    complete_values(out);
    g_string_append(out, "        esac\n    fi\n"
                         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                         "complete -o default -F _spectrial spectrial\n");
}

int main(int argc, char **argv)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (argc == 3 && strcmp(argv[1], "man") == 0)
        write_man(out, argv[2]);
    else if (argc == 2 && strcmp(argv[1], "completion") == 0)
        write_completion(out);
    else
        return 2;
    return fputs(out->str, stdout) < 0 || fflush(stdout) != 0;
}
