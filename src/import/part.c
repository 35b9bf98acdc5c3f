#include "import/part.h"

#include <math.h>
#include <string.h>

#include "core/axis.h"
#include "formats/format.h"
#include "formats/names.h"
#include "import/bin.h"
#include "import/checks.h"

bool part_keep_points(Cohort *cohort, const ptrdiff_t *points, ptrdiff_t count, Error *err)
{
    g_auto(Matrix) kept = {0};
    if (!matrix_alloc(&kept, count, cohort_size(cohort), err))
        return false;
    g_autofree double *axis = g_new(double, count);
    ptrdiff_t negatives = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        axis[i] = cohort->axis[points[i]];
        negatives += points[i] < cohort->positive_start;
    }
    for (ptrdiff_t j = 0; j < kept.cols; j++)
        for (ptrdiff_t i = 0; i < count; i++)
            matrix_column(&kept, j)[i] = view_column(cohort->intensity, j)[points[i]];
    cohort_take_intensity(cohort, &kept);
    cohort_set_axis(cohort, axis);
    cohort->positive_start = negatives < count ? negatives : 0;
    return true;
}

static int compare_points(gconstpointer a, gconstpointer b, gpointer user)
{
    const Cohort *cohort = user;
    ptrdiff_t i = *(const ptrdiff_t *)a, k = *(const ptrdiff_t *)b;
    int modes = (i >= cohort->positive_start) - (k >= cohort->positive_start);
    return modes ? modes
                 : (cohort->axis[i] > cohort->axis[k]) - (cohort->axis[i] < cohort->axis[k]);
}

static bool is_in_order(const Cohort *cohort)
{
    ptrdiff_t start = cohort->positive_start;
    int direction = axis_direction(cohort->axis + start, cohort->intensity.rows - start);
    return start ? direction > 0 && axis_direction(cohort->axis, start) > 0 : direction != 0;
}

static bool put_in_order(Cohort *cohort, Error *err)
{
    ptrdiff_t count = cohort->intensity.rows;
    if (is_in_order(cohort))
        return true;
    g_autofree ptrdiff_t *order = g_new(ptrdiff_t, count);
    for (ptrdiff_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_points, cohort);
    for (ptrdiff_t i = 1; i < count; i++)
        if (compare_points(&order[i - 1], &order[i], cohort) == 0)
            return error_set(err, ERROR_INPUT,
                             "points %td and %td have the same axis value, %.10g; write the axis "
                             "with more digits, or set `bin-width` to sum them",
                             MIN(order[i - 1], order[i]) + 1, MAX(order[i - 1], order[i]) + 1,
                             cohort->axis[order[i]]);
    cohort_note(cohort, NULL, "An axis was not in order, so its points were sorted");
    return part_keep_points(cohort, order, count, err);
}

static void give_ids(Part *part)
{
    Cohort *cohort = part->cohort;
    if (cohort->labels[LABEL_ID])
        return;
    g_auto(Factor) patients = cohort_factor(cohort, LABEL_PATIENT);
    bool by_patient = cohort->labels[LABEL_PATIENT] && patients.count == cohort_size(cohort);
    part->ids_from_name = !by_patient;
    for (int i = 0; i < cohort_size(cohort); i++) {
        g_autofree char *numbered = g_strdup_printf("%s:%d", part->name, i + 1);
        cohort_add_label(cohort, LABEL_ID,
                         by_patient                 ? cohort_label(cohort, LABEL_PATIENT, i)
                         : cohort_size(cohort) == 1 ? part->name
                                                    : numbered);
    }
}

static void zero_missing(Cohort *cohort)
{
    Matrix *x = &cohort->storage;
    bool found = false;
    for (ptrdiff_t j = 0; j < x->cols; j++)
        for (double *value = matrix_column(x, j); value < matrix_column(x, j) + x->rows; value++)
            if (isnan(*value)) {
                *value = 0;
                found = true;
            }
    if (found)
        cohort_note(cohort, NULL, "Missing values are read as zero, as `missing` says");
}

static void study_axis(Part *part, const char *units)
{
    Cohort *cohort = part->cohort;
    ptrdiff_t points = cohort->intensity.rows;
    part->numbered = strcmp(cohort->axis_units, AXIS_NUMBERED) == 0;
    part->low = INFINITY;
    part->high = -INFINITY;
    for (ptrdiff_t i = 0; i < points; i++) {
        part->low = MIN(part->low, cohort->axis[i]);
        part->high = MAX(part->high, cohort->axis[i]);
    }
    if (!*cohort->axis_units && units) {
        const char *known = name_axis_units(units);
        cohort->axis_units = g_intern_string(known && *known ? known : units);
    }
    if (!*cohort->axis_units && axis_looks_like_ppm(cohort->axis, points))
        cohort->axis_units = g_intern_static_string("ppm");
    if (part->numbered)
        cohort->axis_units = g_intern_static_string("");
    cohort->centroided |= axis_is_peak_list(cohort->axis, points);
}

static void note_idle_settings(const Part *part, const Format *format, const Settings *settings)
{
    bool fids = format->traits & HOLDS_FIDS, scans = format->traits & BINS_ITSELF;
    const struct {
        const char *key, *needs;
        bool idle;
    } steps[] = {{"phase", "FIDs", settings->phase && !fids},
                 {"align", "FIDs", !isnan(settings->align) && !fids},
                 {"mirror", "FIDs", settings->mirror && !fids},
                 {"average-transients", "FIDs", settings->average_transients && !fids},
                 {"scan-window", "scans", settings->scan_window > 1 && !scans}};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        if (steps[i].idle)
            cohort_note(part->cohort, part->name,
                        "`%s` had no effect on files that hold finished spectra instead of %s",
                        steps[i].key, steps[i].needs);
}

bool part_read(Part *part, const Settings *settings, const Monitor *monitor, Error *err)
{
    const Format *format = NULL;
    g_autoptr(Source) source = format_open(part->path, &format, err);
    Cohort *cohort = part->cohort = format ? format->read(source, settings, monitor, err) : NULL;
    Digest digest;
    if (!cohort || !source_digest(source, &digest, err))
        return false;
    cohort_add_input(cohort, source_path(source), digest);
    g_clear_pointer(&source, source_free);
    if (cohort_size(cohort) == 0)
        return true;
    if (cohort->intensity.rows == 0)
        return error_set(err, ERROR_INPUT, "its spectra have no points");

    part->one_patient = format->traits & ONE_PATIENT;
    give_ids(part);
    note_idle_settings(part, format, settings);
    if (settings->missing == MISSING_ZERO)
        zero_missing(cohort);
    if (!bin_select_polarity(cohort, settings, err) || !checks_finite_axis(cohort, err))
        return false;
    study_axis(part, settings->axis_units);
    part->sparse = cohort->centroided || (format->traits & BINS_ITSELF);
    checks_warn_of_mirrored_peaks(cohort, part->name);
    return ((format->traits & BINS_ITSELF) || bin_cohort(cohort, settings, err))
           && put_in_order(cohort, err);
}

void part_free(Part *part)
{
    g_clear_pointer(&part->cohort, cohort_free);
}
