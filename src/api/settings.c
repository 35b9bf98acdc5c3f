/* The public face of the settings, and the library's small services. */
#include "api/arguments.h"
#include "core/text.h"
#include "workflow/reference.h"
#include "workflow/workflow.h"

const char *spectrial_version(void)
{
    return SPECTRIAL_VERSION;
}

bool spectrial_stop_if_set(void *flag)
{
    return flag && g_atomic_int_get((int *)flag);
}

void spectrial_text_free(char *text)
{
    g_free(text);
}

char *spectrial_text_printable(const char *text)
{
    return text ? text_printable(text) : NULL;
}

char *spectrial_text_unknown(const char *what, const char *word, const char *const *names)
{
    return what && word && names ? text_unknown(what, word, names) : NULL;
}

spectrial_settings *spectrial_settings_new(void)
{
    return settings_new();
}

void spectrial_settings_free(spectrial_settings *settings)
{
    settings_free(settings);
}

bool spectrial_settings_load(spectrial_settings *settings, const char *job_path,
                             spectrial_error *err)
{
    return GIVEN(err, settings, job_path) && settings_load(settings, job_path, err);
}

bool spectrial_settings_set(spectrial_settings *settings, const char *key, const char *value,
                            spectrial_error *err)
{
    return GIVEN(err, settings, key, value) && settings_set(settings, key, value, err);
}

bool spectrial_settings_set_list(spectrial_settings *settings, const char *key,
                                 const char *const *values, spectrial_error *err)
{
    return GIVEN(err, settings, key, values) && settings_set_list(settings, key, values, err);
}

spectrial_settings *spectrial_settings_of_winner(const char *folder,
                                                 const spectrial_settings *overrides,
                                                 spectrial_error *err)
{
    return GIVEN(err, folder) ? refit_settings(folder, overrides, err) : NULL;
}

const spectrial_setting *spectrial_setting_at(size_t index)
{
    return reference_row(REFERENCE_SETTINGS, index);
}

const spectrial_setting *spectrial_method_at(size_t index)
{
    return reference_row(REFERENCE_METHODS, index);
}

const spectrial_setting *spectrial_setting_find(const char *key)
{
    const spectrial_setting *row = NULL;
    for (size_t i = 0; key && (row = spectrial_setting_at(i)) && !text_same_name(key, row->key);)
        i++;
    return row;
}
