#include "cli/help.h"

#include <string.h>

#include "methods/method.h"
#include "settings/rows.h"

enum { LINE_WIDTH = 100, HELP_COLUMN = 30 };

static const struct {
    SettingGroup group;
    const char *title;
} sections[] = {{GROUP_INPUT, "Input"},         {GROUP_PREPROCESS, "Preprocessing"},
                {GROUP_MODEL, "Models"},        {GROUP_STUDY, "Validation"},
                {GROUP_EXPLORE, "Exploration"}, {GROUP_SIMULATE, "Simulation"},
                {GROUP_RANDOM, "Randomness"},   {GROUP_REPORT, "Report"},
                {GROUP_RESOURCES, "Resources"}, {GROUP_SLURM, "Slurm"}};

/* A term, and its explanation wrapped in a column of its own. */
static void append_entry(GString *out, const char *term, const char *explanation)
{
    g_auto(GStrv) words = g_strsplit(explanation, " ", -1);
    int column = 2 + (int)strlen(term);
    g_string_append_printf(out, "  %s", term);
    for (char **word = words; *word; word++) {
        if (word == words ? column + 2 > HELP_COLUMN : column + strlen(*word) >= LINE_WIDTH) {
            g_string_append_c(out, '\n');
            column = 0;
        }
        int gap = MAX(HELP_COLUMN - column, 1);
        g_string_append_printf(out, "%*s%s", gap, "", *word);
        column += gap + (int)strlen(*word);
    }
    g_string_append_c(out, '\n');
}

static const char *value_word(const SettingRow *row)
{
    return row->kind == KIND_INT    ? "N"
           : row->kind == KIND_REAL ? "NUMBER"
           : row->kind == KIND_FLAG ? "[yes|no]"
                                    : row->allowed;
}

static char *option_values(const MethodOption *option)
{
    if (!option->choices)
        return g_strdup_printf("%g to %g, default %g", option->low, option->high, option->fallback);
    g_autofree char *words = g_strjoinv(" or ", (char **)option->choices);
    return g_strdup_printf("%s, default %s", words, option->choices[(int)option->fallback]);
}

static void append_heading(GString *out, const char *title)
{
    g_string_append_printf(out, "\n%s\n", title);
}

static const HelpStyle terminal = {append_heading, append_entry};

static void append_methods(GString *out, const HelpStyle *style)
{
    style->heading(out, "Methods and their options");
    for (const Method *const *method = methods; *method; method++) {
        style->entry(out, (*method)->name, (*method)->title);
        for (const MethodOption *option = (*method)->options; option->name; option++) {
            g_autofree char *term = g_strconcat("  ", option->name, NULL);
            g_autofree char *values = option_values(option);
            g_autofree char *text = g_strdup_printf("%s (%s)", option->help, values);
            style->entry(out, term, text);
        }
    }
}

void help_append_flags(GString *out, const Command *command, const HelpStyle *style)
{
    for (const CommandFlag *flag = command->flags; flag->name; flag++) {
        g_autofree char *term = g_strconcat("--", flag->name, " ", flag->value, NULL);
        style->entry(out, term, flag->help);
    }
}

void help_append_settings(GString *out, unsigned groups, const HelpStyle *style)
{
    for (size_t s = 0; s < G_N_ELEMENTS(sections); s++) {
        if (!(groups & sections[s].group))
            continue;
        style->heading(out, sections[s].title);
        for (const SettingRow *row = setting_rows; row->key; row++) {
            if (!(row->group & sections[s].group))
                continue;
            g_autofree char *term = g_strdup_printf("--%s %s", row->key, value_word(row));
            g_autofree char *text =
                *row->fallback ? g_strdup_printf("%s (default %s)", row->help, row->fallback)
                               : g_strdup(row->help);
            style->entry(out, term, text);
        }
    }
    if (groups & GROUP_MODEL)
        append_methods(out, style);
}

char *help_group_titles(unsigned groups)
{
    GString *out = g_string_new(NULL);
    for (size_t s = 0; s < G_N_ELEMENTS(sections); s++)
        if (groups & sections[s].group)
            g_string_append_printf(out, "%s%s", out->len ? ", " : "", sections[s].title);
    return g_string_free(out, FALSE);
}

char *help_overview(void)
{
    GString *out = g_string_new("spectrial finds " HELP_PURPOSE ".\n\n"
                                "Usage: spectrial COMMAND ...\n\n");
    for (const Command *const *command = commands; *command; command++)
        append_entry(out, (*command)->name, (*command)->summary);
    g_string_append(out, "\n`spectrial COMMAND --help` lists a command's flags; `spectrial help "
                         "settings`, every key of a job file.\n\nExit status: " HELP_STATUSES "\n");
    return g_string_free(out, FALSE);
}

char *help_command(const Command *command)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Usage: spectrial %s %s\n\n%s\n", command->name, command->usage,
                    command->summary);
    if (command->traits & TAKES_INPUT)
        g_string_append(out, "\n" HELP_INPUT "\n");
    if (command->flags->name)
        g_string_append_c(out, '\n');
    help_append_flags(out, command, &terminal);
    help_append_settings(out, command->groups, &terminal);
    return g_string_free(out, FALSE);
}

static void append_settings_table(GString *out, SettingGroup group)
{
    g_string_append(out, "| Key | Values | Default | Meaning |\n|---|---|---|---|\n");
    for (const SettingRow *row = setting_rows; row->key; row++) {
        if (!(row->group & group))
            continue;
        g_autoptr(GString) values = g_string_new(row->kind == KIND_FLAG ? "yes|no" : row->allowed);
        g_autoptr(GString) help = g_string_new(row->help);
        g_string_replace(values, "|", ", ", 0);
        g_string_replace(help, "|", "\\|", 0);
        g_string_append_printf(out, "| `%s` | %s | %s | %s |\n", row->key, values->str,
                               row->fallback, help->str);
    }
}

static void append_methods_table(GString *out)
{
    g_string_append(out, "| Method | Name | Iterations | Options |\n|---|---|---|---|\n");
    for (const Method *const *method = methods; *method; method++) {
        g_string_append_printf(out, "| `%s` | %s | %.0d | ", (*method)->name, (*method)->title,
                               (*method)->iterations);
        for (const MethodOption *option = (*method)->options; option->name; option++) {
            g_autofree char *values = option_values(option);
            g_string_append_printf(out, "`%s` (%s): %s. ", option->name, values, option->help);
        }
        g_string_append(out, "|\n");
    }
}

char *help_reference(void)
{
    GString *out = g_string_new(
        "# Settings\n\nEach key of a job file is also a flag, `--key value`, which overrides the "
        "file. Paths in a job file\nare relative to that file. `spectrial help settings` prints "
        "this page.\n");
    for (size_t s = 0; s < G_N_ELEMENTS(sections); s++) {
        g_string_append_printf(out, "\n## %s\n\n", sections[s].title);
        append_settings_table(out, sections[s].group);
    }
    g_string_append(out, "\n## Methods\n\nEvery method also takes `sources` and, if it iterates, "
                         "`iterations`. A list of values makes one\nvariant per value.\n\n");
    append_methods_table(out);
    return g_string_free(out, FALSE);
}
