/* The public face of the settings, and the library's small services. */
#include "settings/settings.h"
#include "workflow/arguments.h"

const char *spectrial_version(void)
{
    return SPECTRIAL_VERSION;
}

void spectrial_text_free(char *text)
{
    g_free(text);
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
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(settings, err) || !GIVEN(job_path, err))
        return false;
    return settings_load(settings, job_path, err);
}

bool spectrial_settings_set(spectrial_settings *settings, const char *key, const char *value,
                            spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(settings, err) || !GIVEN(key, err) || !GIVEN(value, err))
        return false;
    return settings_set(settings, key, value, err);
}
