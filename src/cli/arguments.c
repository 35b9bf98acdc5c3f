#include "cli/arguments.h"

#include <string.h>

#include "cli/console.h"

typedef struct {
    const spectrial_setting *row;
    const char *value;
} GivenFlag;

static bool refuse_flag(const Command *command, const char *name, spectrial_error *err)
{
    if (spectrial_setting_find(name))
        return usage_error(err, "--%s does not apply to %s", name, command->name);
    if (strcmp(name, "out") == 0)
        return usage_error(err, "%s takes no --out; usage: spectrial %s %s", command->name,
                           command->name, command->usage);
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(known, g_strdup(command->traits & NEEDS_OUT ? "--out" : "--help"));
    for (const CommandFlag *flag = command->flags; flag->name; flag++)
        g_ptr_array_add(known, g_strconcat("--", flag->name, NULL));
    const spectrial_setting *row = NULL;
    for (size_t r = 0; (row = spectrial_setting_at(r)); r++)
        if (command_takes(command, row))
            g_ptr_array_add(known, g_strconcat("--", row->key, NULL));
    g_ptr_array_add(known, NULL);
    g_autofree char *word = g_strconcat("--", name, NULL);
    g_autofree char *cause =
        spectrial_text_unknown("flag", word, (const char *const *)known->pdata);
    return usage_error(err, "%s", cause);
}

/* Takes the flag at **cursor, and its value if that is the next word. */
static bool take_flag(const Command *command, char ***cursor, Invocation *call, GArray *given,
                      spectrial_error *err)
{
    const char *word = **cursor + strspn(**cursor, "-"), *next = (*cursor)[1];
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;

    const CommandFlag *own = command->flags;
    while (own->name && strcmp(own->name, name) != 0)
        own++;
    bool out = command->traits & NEEDS_OUT && (strcmp(name, "out") == 0 || strcmp(name, "o") == 0);
    const spectrial_setting *row = spectrial_setting_find(name);
    if (!own->name && !out && !(row && command_takes(command, row)))
        return refuse_flag(command, name, err);

    if (own->name && !own->value) {
        if (value)
            return usage_error(err, "--%s takes no value", name);
        value = row ? "yes" : "";
    } else if (!value && is_kind(row, "switch")
               && !(next && spectrial_settings_set(call->settings, name, next, NULL))) {
        value = "yes";
    } else if (!value) {
        /* A list's items may themselves be flags, such as options for sbatch. */
        bool takes_flags = is_kind(row, "list") && !g_str_equal(row->section, "Input");
        if (!next || (g_str_has_prefix(next, "--") && !takes_flags))
            return usage_error(err, "--%s needs a value", name);
        value = *++*cursor;
    }
    if (row)
        g_array_append_vals(given, &(GivenFlag){row, value}, 1);
    else
        *(out ? &call->out : &call->flags[own - command->flags]) = value;
    return true;
}

static bool apply_flags(const GArray *given, spectrial_settings *settings, spectrial_error *err)
{
    const spectrial_setting *row = NULL;
    for (size_t r = 0; (row = spectrial_setting_at(r)); r++) {
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        for (guint i = 0; i < given->len; i++)
            if (g_array_index(given, GivenFlag, i).row == row)
                g_ptr_array_add(values, (gpointer)g_array_index(given, GivenFlag, i).value);
        if (!values->len)
            continue;
        const char *last = values->pdata[values->len - 1];
        g_ptr_array_add(values, NULL);
        if (is_kind(row, "list") ? !spectrial_settings_set_list(
                settings, row->key, (const char *const *)values->pdata, err)
                                 : !spectrial_settings_set(settings, row->key, last, err))
            return false;
    }
    return true;
}

/* A job file, spectra, or a job file followed by spectra that replace its own. */
static bool apply_input(const char **arguments, bool reads_job, spectrial_settings *settings,
                        spectrial_error *err)
{
    if (*arguments
        && g_regex_match_simple("\\.ya?ml$", *arguments, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        if (reads_job && !spectrial_settings_load(settings, *arguments, err))
            return false;
        arguments++;
    }
    return !*arguments || spectrial_settings_set_list(settings, "spectra", arguments, err);
}

bool arguments_parse(const Command *command, char **words, bool reads_job, Invocation *call,
                     spectrial_error *err)
{
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(GivenFlag));
    int count = 0;
    bool flags_ended = false;
    call->arguments = g_new0(const char *, g_strv_length(words) + 1);
    call->settings = spectrial_settings_new();
    for (; *words; words++) {
        if (flags_ended || **words != '-' || !(*words)[1])
            call->arguments[count++] = *words;
        else if (strcmp(*words, "--") == 0)
            flags_ended = true;
        else if (!take_flag(command, &words, call, given, err))
            return false;
    }
    const char *fault =
        count < command->min_arguments                                  ? "an argument is missing"
        : command->max_arguments >= 0 && count > command->max_arguments ? "too many arguments"
        : command->traits & NEEDS_OUT && !(call->out && *call->out)     ? "--out is missing"
                                                                        : NULL;
    if (fault)
        return usage_error(err, "%s; usage: spectrial %s %s", fault, command->name, command->usage);
    return (!(command->traits & TAKES_INPUT)
            || apply_input(call->arguments, reads_job, call->settings, err))
           && apply_flags(given, call->settings, err);
}
