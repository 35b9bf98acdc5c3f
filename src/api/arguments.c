#include "api/arguments.h"

bool arguments_given(Error **err, const char *names, const void *const *pointers, size_t count)
{
    static _Thread_local Error spare;
    *err = *err ? *err : &spare;
    for (size_t i = 0; i < count; i++)
        if (!pointers[i]) {
            g_auto(GStrv) each = g_strsplit(names, ", ", -1);
            return error_set(*err, ERROR_INPUT, "the argument `%s` is NULL", each[i]);
        }
    return true;
}

bool give_text(char *text, char **to)
{
    bool given = text != NULL;
    if (to)
        *to = text;
    else
        g_free(text);
    return given;
}
