#include "import/cohort_file.h"

#include <string.h>
#include <sys/stat.h>

#include "formats/format.h"
#include "import/files.h"
#include "store/provenance.h"

static const char *const scanned_names[] = {"scanned_from", "scanned_to"};

bool cohort_save(const Cohort *cohort, const Settings *settings, const char *path, Error *err)
{
    g_autoptr(Dataset) dataset = dataset_new("cohort");
    g_auto(Matrix) packed = {0};
    View x = cohort->intensity;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (x.stride != x.rows && !matrix_copy(x, &packed, err))
        return false;
    provenance_add(dataset, settings, cohort);
    provenance_add_cohort(dataset, cohort, "class");
    Variable *intensity = dataset_borrow(dataset, "intensity", packed.data ? packed.data : x.data,
                                         "sample point", "intensity as read", NULL);
    variable_set_attribute(intensity, "coordinates", "axis");
    dataset_set_attribute(dataset, "centroided", cohort->centroided ? "yes" : "no");
    for (int end = 0; end < 2 && cohort->scanned[1]; end++)
        dataset_set_attribute(dataset, scanned_names[end],
                              g_ascii_dtostr(digits, sizeof digits, cohort->scanned[end]));
    if (cohort->ion_mode)
        dataset_set_attribute(dataset, "ion_mode", cohort->ion_mode < 0 ? "negative" : "positive");
    return dataset_save(dataset, path, err);
}

bool cohort_may_replace(const char *path, const Settings *settings, Error *err)
{
    struct stat target, input;
    if (stat(path, &target) != 0)
        return true;
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) inputs = files_list(settings, ignored, err);
    for (guint i = 0; inputs && i < inputs->len; i++)
        if (stat(inputs->pdata[i], &input) == 0 && input.st_dev == target.st_dev
            && input.st_ino == target.st_ino)
            return error_set(err, ERROR_INPUT, "%s is among the inputs; write to another place",
                             path);
    return inputs && dataset_may_replace(path, "cohort", err);
}

static bool read_labels(const Dataset *dataset, Cohort *cohort, Error *err)
{
    for (Label label = 0; label < LABEL_COUNT; label++) {
        const char *name = label == LABEL_ID ? "sample" : label_names[label];
        if (label != LABEL_ID && !dataset_find(dataset, name))
            continue;
        const Variable *values = dataset_need(dataset, name, TYPE_TEXT, "sample", err);
        if (!values)
            return false;
        for (ptrdiff_t i = 0; i < values->size; i++)
            cohort_add_label(cohort, label, values->texts[i]);
    }
    return true;
}

static void read_history(const Dataset *dataset, Cohort *cohort)
{
    Error unused;
    const Variable *texts = dataset_need(dataset, "note", TYPE_TEXT, "note", &unused);
    const Variable *details = dataset_need(dataset, "note_detail", TYPE_TEXT, "note", &unused);
    for (ptrdiff_t i = 0; texts && details && i < texts->size; i++)
        cohort_note(cohort, details->texts[i], "%s", texts->texts[i]);
    cohort->import_job = g_strdup(dataset_attribute(dataset, "settings"));
    const char *mode = dataset_attribute(dataset, "ion_mode");
    cohort->ion_mode = (strcmp(mode, "positive") == 0) - (strcmp(mode, "negative") == 0);
    for (int end = 0; end < 2; end++)
        cohort->scanned[end] = g_ascii_strtod(dataset_attribute(dataset, scanned_names[end]), NULL);
    cohort->simulated = dataset_is_simulated(dataset);
    cohort->centroided = strcmp(dataset_attribute(dataset, "centroided"), "yes") == 0;
}

static bool read_spectra(const Dataset *dataset, Cohort *cohort, Error *err)
{
    const Variable *axis = dataset_need(dataset, "axis", TYPE_DOUBLE, "point", err);
    if (!axis || !dataset_need(dataset, "intensity", TYPE_DOUBLE, "sample point", err))
        return false;
    /* A loaded variable is allocated like a matrix, so the cohort can take it over. */
    Variable *intensity = dataset_find(dataset, "intensity");
    Matrix spectra = {intensity->doubles, axis->size, intensity->shape[0], axis->size};
    intensity->borrowed = true;
    cohort_take_intensity(cohort, &spectra);
    return provenance_read_axis(axis, cohort, err);
}

static Cohort *cohort_file_read(Source *source, G_GNUC_UNUSED const Settings *settings,
                                G_GNUC_UNUSED const Monitor *monitor, Error *err)
{
    const char *path = source_path(source);
    if (!source_is_plain_file(source)) {
        error_record(err, ERROR_INPUT, "NetCDF cannot be read gzipped or from a pipe");
        return NULL;
    }
    g_autoptr(Dataset) dataset = dataset_load(path, "cohort", err);
    if (!dataset) {
        /* Our caller names the file. */
        size_t named = g_str_has_prefix(err->message, path) ? strlen(path) + strlen(": ") : 0;
        memmove(err->message, err->message + named, sizeof err->message - named);
        return NULL;
    }
    g_autoptr(Cohort) cohort = cohort_new();
    read_history(dataset, cohort);
    bool ok = read_spectra(dataset, cohort, err) && read_labels(dataset, cohort, err);
    return ok ? g_steal_pointer(&cohort) : NULL;
}

static bool cohort_file_recognise(Bytes head)
{
    return bytes_start_with(head, "\211HDF\r\n") || bytes_start_with(head, "CDF\1")
           || bytes_start_with(head, "CDF\2");
}

const Format format_cohort_file = {
    .name = "cohort.nc", .recognise = cohort_file_recognise, .read = cohort_file_read};
