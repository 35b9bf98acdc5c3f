#include "formats/bruker/folder.h"

#include <string.h>

char *bruker_folder(const char *path)
{
    static const char *const files[] = {"fid", "ser", "acqu", "acqus", "1r", "2rr", "procs", NULL};
    g_autofree char *name = g_path_get_basename(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_strdup(path);
    return g_strv_contains(files, name) ? g_path_get_dirname(path) : NULL;
}

bool bruker_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *bruker_above(const char *folder, int levels)
{
    char *path = g_canonicalize_filename(folder, NULL);
    for (; levels > 0; levels--) {
        char *slash = strrchr(path, '/');
        slash[slash == path] = '\0';
    }
    return path;
}

bool bruker_is_processed(const char *folder)
{
    g_autofree char *parent = bruker_above(folder, 1);
    return g_str_has_suffix(parent, "/pdata");
}

bool bruker_parameters(Source *source, const char *const *labels, Record *records, int count,
                       Error *err)
{
    Bytes text;
    for (int i = 0; i < count; i++)
        records[i] = (Record){.label = labels[i]};
    return source_whole(source, &text, err)
           && (records_find(text, records, count)
               || error_set(err, ERROR_INPUT, "has no ##END=, so it is cut short"));
}

Cohort *bruker_spectrum(const Source *parameters, const char *name, Encoding encoding, Error *err)
{
    g_autoptr(Source) data = companion_open(source_path(parameters), name, err);
    g_autoptr(Cohort) cohort = cohort_new();
    g_auto(Matrix) spectrum = {0};
    Bytes bytes;
    if (!data)
        return NULL;
    bool ok =
        source_whole(data, &bytes, err)
        && (bytes.size == encoding_size(encoding)
            || error_set(err, ERROR_INPUT,
                         "has %zu bytes, but the %td points of its parameters need %zu; it is "
                         "cut short or belongs to another spectrum",
                         bytes.size, encoding.count, encoding_size(encoding)))
        && matrix_alloc_unset(&spectrum, encoding.count, 1, err)
        && binary_convert(bytes.data, encoding, spectrum.data, err);
    if (!(ok || error_wrap(err, "%s", name)) || !companion_record(data, cohort, err))
        return NULL;
    cohort_take_intensity(cohort, &spectrum);
    cohort_set_axis(cohort, NULL);
    return g_steal_pointer(&cohort);
}
