#include "formats/ms/scans.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "formats/ms/strips.h"
#include "import/bin.h"
#include "kernels/filters.h"

struct Scans {
    const Settings *settings;
    ScanSelection selection;
    bool centroided;
    double low, high; /* of the m/z that were measured; infinite once a scan does not say */
    Bins bins;        /* with bin-width: their origin and width */
    double *axis;     /* without: the m/z values that every scan must share, ascending */
    ptrdiff_t axis_size;
    Strips windows[2]; /* the scans of the current window; the second is for both polarities */
    ptrdiff_t made[2]; /* spectra so far, likewise */
    Strips waiting;    /* spectra of the mode that is ahead, until the other catches up */
    ptrdiff_t paired_strips, paired_values; /* how much of `waiting` has been used */
    Strips spectra; /* with both polarities: negative, positive, negative... */
};

Scans *scans_new(const Settings *settings)
{
    Scans *scans = g_new0(Scans, 1);
    scans->settings = settings;
    scans->low = INFINITY;
    return scans;
}

void scans_free(Scans *scans)
{
    if (!scans)
        return;
    g_free(scans->axis);
    strips_free(&scans->windows[0]);
    strips_free(&scans->windows[1]);
    strips_free(&scans->waiting);
    strips_free(&scans->spectra);
    g_free(scans);
}

bool scans_judge(Scans *scans, const Scan *scan, bool *keep, Error *err)
{
    return selection_judge(&scans->selection, scans->settings, scan, keep, err);
}

static bool joins_modes(const Scans *scans)
{
    return scans->settings->polarity == POLARITY_BOTH;
}

static bool take_waiting(Scans *scans, Error *err)
{
    BinRun span = g_array_index(scans->waiting.spans, BinRun, scans->paired_strips++);
    double *copy = strips_add(&scans->spectra, span, err);
    if (!copy)
        return false;
    memcpy(copy, scans->waiting.values + scans->paired_values, sizeof(double) * span.count);
    scans->paired_values += span.count;
    if (scans->paired_strips == strips_count(&scans->waiting)) {
        strips_clear(&scans->waiting);
        scans->paired_strips = scans->paired_values = 0;
    }
    return true;
}

/* Where the next spectrum of a mode is to be written. The nth of one mode joins the nth of the
 * other. */
static double *next_spectrum(Scans *scans, int mode, BinRun span, Error *err)
{
    bool ahead = scans->made[mode]++ >= scans->made[!mode];
    if (!joins_modes(scans))
        return strips_add(&scans->spectra, span, err);
    if (ahead)
        return strips_add(&scans->waiting, span, err);
    if (mode == 1 && !take_waiting(scans, err))
        return NULL;
    ptrdiff_t offset = scans->spectra.used;
    if (!strips_add(&scans->spectra, span, err) || (mode == 0 && !take_waiting(scans, err)))
        return NULL;
    return scans->spectra.values + offset;
}

static bool close_window(Scans *scans, int mode, Error *err)
{
    Strips *window = &scans->windows[mode];
    View held = {0};
    g_auto(Matrix) work = {0};
    double *median =
        strips_align(window, &held, err) && matrix_alloc(&work, MATRIX_ALIGN, held.cols, err)
            ? next_spectrum(scans, mode, window->all, err)
            : NULL;
    if (median)
        DISPATCH(median_of_columns)(held, median, &work);
    strips_clear(window);
    return median != NULL;
}

static double *next_scan(Scans *scans, int mode, BinRun span, Error *err)
{
    return scans->settings->scan_window > 1 ? strips_add(&scans->windows[mode], span, err)
                                            : next_spectrum(scans, mode, span, err);
}

static bool add_binned(Scans *scans, int mode, const double *mz, const double *intensity,
                       ptrdiff_t count, Error *err)
{
    Bins bins = {0};
    if (count > 0) {
        double low = mz[0], high = mz[0];
        for (ptrdiff_t i = 1; isnan(scans->settings->range.low) && i < count; i++) {
            low = MIN(low, mz[i]);
            high = MAX(high, mz[i]);
        }
        if (!bins_cover(scans->settings, low, high, &bins, err))
            return false;
        scans->bins = bins;
    }
    double *sums = next_scan(scans, mode, (BinRun){bins.first, bins.count}, err);
    if (sums)
        bins_add(&bins, mz, intensity, count, sums);
    return sums != NULL;
}

static bool is_ascending(const double *mz, ptrdiff_t count)
{
    for (ptrdiff_t i = 1; i < count; i++)
        if (mz[i - 1] >= mz[i])
            return false;
    return true;
}

/* One file may store the same axis in double precision and in single. */
static bool is_known_axis(const Scans *scans, const double *mz, ptrdiff_t count)
{
    bool same = count == scans->axis_size;
    for (ptrdiff_t i = 0; same && i < count; i++)
        same = fabs(mz[i] - scans->axis[i]) <= FLT_EPSILON / 2 * fabs(mz[i]);
    return same;
}

static bool add_ascending(Scans *scans, int mode, const double *mz, const double *intensity,
                          ptrdiff_t count, Error *err)
{
    size_t size = sizeof(double) * count;
    if (count > 0 && !scans->axis) {
        scans->axis = g_memdup2(mz, size);
        scans->axis_size = count;
    }
    if (count > 0 && !is_known_axis(scans, mz, count))
        return error_set(err, ERROR_INPUT,
                         "its m/z values differ from those of the scans before it; set `bin-width` "
                         "to sum the peaks into common bins");
    double *copy = next_scan(scans, mode, (BinRun){0, count}, err);
    if (copy && count > 0)
        memcpy(copy, intensity, size);
    return copy != NULL;
}

/* Peaks at the same m/z become one. */
static bool add_unbinned(Scans *scans, int mode, const double *mz, const double *intensity,
                         ptrdiff_t count, Error *err)
{
    if (is_ascending(mz, count))
        return add_ascending(scans, mode, mz, intensity, count, err);
    g_auto(Matrix) sorted = {0};
    if (!matrix_alloc(&sorted, count, 2, err))
        return false;
    double *places = memcpy(matrix_column(&sorted, 0), mz, sizeof(double) * count);
    double *heights = memcpy(matrix_column(&sorted, 1), intensity, sizeof(double) * count);
    gsl_sort2(places, 1, heights, 1, count);
    ptrdiff_t last = 0;
    for (ptrdiff_t i = 1; i < count; i++) {
        bool repeated = places[i] == places[last];
        last += !repeated;
        places[last] = places[i];
        heights[last] = heights[i] + (repeated ? heights[last] : 0);
    }
    return add_ascending(scans, mode, places, heights, last + 1, err);
}

/* Calibration can put a peak just outside the stated range. */
static void widen_range(Scans *scans, const Scan *scan, const double *mz, ptrdiff_t count)
{
    bool stated = scan->scanned[1] > scan->scanned[0];
    scans->low = fmin(scans->low, fmin(scan->scanned[0], count ? mz[0] : NAN));
    scans->high =
        stated ? fmax(scans->high, fmax(scan->scanned[1], count ? mz[count - 1] : NAN)) : INFINITY;
}

bool scans_add(Scans *scans, const Scan *scan, const double *mz, const double *intensity,
               ptrdiff_t count, Error *err)
{
    int mode = joins_modes(scans) && scan->mode == MODE_POSITIVE;
    widen_range(scans, scan, mz, count);
    scans->centroided |= !scan->profile;
    if (!(isnan(scans->settings->bin_width) ? add_unbinned(scans, mode, mz, intensity, count, err)
                                            : add_binned(scans, mode, mz, intensity, count, err)))
        return false;
    ptrdiff_t held = strips_count(&scans->windows[mode]);
    return held == 0 || held < scans->settings->scan_window || close_window(scans, mode, err);
}

/* A last, short window counts only if it is the only one. */
static bool close_last_windows(Scans *scans, const char *file, Cohort *cohort, Error *err)
{
    bool dropped = false, shortened = false;
    for (int mode = 0; mode < 2; mode++) {
        if (strips_count(&scans->windows[mode]) == 0)
            continue;
        dropped |= scans->made[mode] > 0;
        shortened |= scans->made[mode] == 0;
        if (scans->made[mode] == 0 && !close_window(scans, mode, err))
            return false;
    }
    if (dropped)
        cohort_note(cohort, file, "Left out last scans that do not fill a window of %d",
                    scans->settings->scan_window);
    if (shortened)
        cohort_note(cohort, file, "Took the median of all scans where there are fewer than %d",
                    scans->settings->scan_window);
    return true;
}

static bool check_pairs(const Scans *scans, const char *file, Cohort *cohort, Error *err)
{
    if (scans->made[0] == 0 || scans->made[1] == 0)
        return error_set(err, ERROR_INPUT, "holds no %s scans, which `polarity: both` needs",
                         scans->made[0] ? "positive" : "negative");
    if (scans->made[0] != scans->made[1])
        cohort_note(cohort, file, "Left out spectra that have no partner of the other ion mode");
    return true;
}

static bool hand_over(Scans *scans, Cohort *cohort, Error *err)
{
    View aligned = {0};
    if (!strips_align(&scans->spectra, &aligned, err))
        return false;
    if (aligned.rows == 0)
        return error_set(err, ERROR_INPUT, "holds no spectra: every scan is empty");
    ptrdiff_t modes = joins_modes(scans) ? 2 : 1, rows = modes * aligned.rows;
    Matrix spectra = {g_steal_pointer(&scans->spectra.values), rows, aligned.cols / modes, rows};
    cohort_take_intensity(cohort, &spectra);
    double *values = cohort->axis.values = g_new(double, rows);
    cohort->axis.count = rows;
    scans->bins.first = scans->spectra.all.first;
    scans->bins.count = aligned.rows;
    for (double *axis = values; axis < values + rows; axis += aligned.rows)
        if (scans->axis)
            memcpy(axis, scans->axis, sizeof(double) * aligned.rows);
        else
            bins_centres(&scans->bins, axis);
    cohort->axis.units = g_intern_static_string("m/z");
    cohort->axis.kind = scans->centroided ? AXIS_PEAKS : AXIS_CONTINUOUS;
    if (isfinite(scans->high))
        cohort->axis.measured = (AxisRange){scans->low, scans->high};
    axis_set_ion_modes(&cohort->axis, scans->selection.mode, rows - aligned.rows);
    return true;
}

Cohort *scans_finish(Scans *scans, const char *path, Error *err)
{
    g_autoptr(Cohort) cohort = cohort_new();
    g_autofree char *file = g_path_get_basename(path);
    bool ok = selection_finish(&scans->selection, scans->settings, file, cohort, err);
    if (ok && scans->selection.kept > 0)
        ok = close_last_windows(scans, file, cohort, err)
             && (!joins_modes(scans) || check_pairs(scans, file, cohort, err))
             && hand_over(scans, cohort, err);
    return ok ? g_steal_pointer(&cohort) : NULL;
}
