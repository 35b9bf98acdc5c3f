#include "import/align.h"

#include <math.h>
#include <string.h>

#include "io/faults.h"

static bool check_kind(const Part *part, Axis axis, const char *other, Error *err)
{
    Axis own = part_axis(part);
    if (*own.units && *axis.units && strcmp(own.units, axis.units) != 0)
        return error_set(err, ERROR_INPUT, "%s: its axis is in %s, but that of %s is in %s",
                         part->path, own.units, other, axis.units);
    if (!own.positive_start != !axis.positive_start)
        return error_set(err, ERROR_INPUT,
                         "%s: it has %s, unlike %s; set `polarity` to negative or positive",
                         part->path, own.positive_start ? "both ion modes" : "one ion mode", other);
    return true;
}

/* Choosing the common axis */

static int compare_doubles(gconstpointer a, gconstpointer b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Bins of one width have the same centres in every file. */
static void add_every_bin(const Part *parts, int count, bool positive, GArray *values)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_double_hash, g_double_equal);
    guint first = values->len;
    for (int i = 0; i < count; i++) {
        Axis mode = axis_mode(part_axis(&parts[i]), positive);
        if (i > 0 && part_has_axis(&parts[i], part_axis(&parts[i - 1])))
            continue;
        for (ptrdiff_t k = 0; k < mode.count; k++)
            if (g_hash_table_add(seen, (gpointer)&mode.values[k]))
                g_array_append_val(values, mode.values[k]);
    }
    if (values->len > first)
        qsort(&g_array_index(values, double, first), values->len - first, sizeof(double),
              compare_doubles);
}

typedef struct {
    double low, high;
    const Part *starts_last, *ends_first;
} Shared;

/* Binned peak lists set no bounds: where they have no peak, they are zero. */
static Shared shared_range(const Part *parts, int count, const Settings *settings)
{
    Shared shared = {-INFINITY, INFINITY, parts, parts};
    for (const Part *part = parts; part < parts + count; part++) {
        if (is_binned(settings) && part->sparse)
            continue;
        if (part->low > shared.low)
            shared = (Shared){part->low, shared.high, part, shared.ends_first};
        if (part->high < shared.high)
            shared = (Shared){shared.low, part->high, shared.starts_last, part};
    }
    return shared;
}

static bool add_even_points(const Part *parts, Shared shared, const Settings *settings,
                            GArray *values, Error *err)
{
    SettingRANGE range = settings->range;
    double slack = SAME_SHARE_OF_VALUE * MAX(fabs(shared.low), fabs(shared.high));
    if (is_binned(settings) || parts->cohort->positive_start)
        return error_set(err, ERROR_INPUT,
                         "`points` resamples spectra, which bins and joined ion "
                         "modes must not be; use `bin-width` alone");
    if (range.low < shared.low - slack || range.high > shared.high + slack) {
        const Part *part = range.low < shared.low - slack ? shared.starts_last : shared.ends_first;
        return error_set(err, ERROR_INPUT,
                         "%s: its axis, %g..%g, does not cover the `range` %g..%g, and spectra are "
                         "never extrapolated",
                         part->path, part->low, part->high, range.low, range.high);
    }
    double low = isnan(range.low) ? shared.low : range.low;
    double high = isnan(range.low) ? shared.high : range.high;
    bool descends = parts->cohort->axis[0] > parts->low;
    for (int k = 0, last = settings->points - 1; k <= last && low < high; k++) {
        int step = descends ? last - k : k;
        double value = step == last ? high : low + (high - low) * step / last;
        g_array_append_val(values, value);
    }
    return true;
}

/* The coarsest axis invents no resolution, and leaves at least one file's values as they are. */
static const Part *coarsest(const Part *parts, int count, Shared shared)
{
    const Part *best = parts;
    double fewest = INFINITY;
    for (const Part *part = parts; part < parts + count; part++) {
        Axis own = part_axis(part);
        if (part > parts && part_has_axis(part - 1, own))
            continue;
        double inside = 0;
        for (ptrdiff_t k = 0; k < own.count; k++)
            inside += own.values[k] >= shared.low && own.values[k] <= shared.high;
        if (inside < fewest - 1) {
            fewest = inside;
            best = part;
        }
    }
    return best;
}

static bool propose_axis(const Part *parts, int count, const Settings *settings, GArray *values,
                         ptrdiff_t *positive_start, Error *err)
{
    Shared shared = shared_range(parts, count, settings);
    if (shared.low > shared.high)
        return error_set(
            err, ERROR_INPUT, "%s starts at %g, but %s ends at %g: they share no range",
            shared.starts_last->path, shared.low, shared.ends_first->path, shared.high);
    if (settings->points)
        return add_even_points(parts, shared, settings, values, err);
    if (is_binned(settings)) {
        add_every_bin(parts, count, false, values);
        *positive_start = values->len;
        add_every_bin(parts, count, true, values);
        return true;
    }
    Axis axis = part_axis(coarsest(parts, count, shared));
    g_array_append_vals(values, axis.values, (guint)axis.count);
    *positive_start = axis.positive_start;
    return true;
}

static void keep_values(GArray *values, ptrdiff_t *positive_start, const bool *dropped)
{
    ptrdiff_t kept = 0, negatives = 0;
    for (ptrdiff_t k = 0; k < values->len; k++) {
        if (dropped[k])
            continue;
        g_array_index(values, double, kept++) = g_array_index(values, double, k);
        negatives += k < *positive_start;
    }
    g_array_set_size(values, (guint)kept);
    *positive_start = negatives;
}

static bool cut_to_range(GArray *values, ptrdiff_t *positive_start, const Settings *settings,
                         const Part *part, Error *err)
{
    g_autofree bool *dropped = g_new0(bool, values->len + 1);
    bool both_modes = *positive_start > 0;
    for (guint k = 0; k < values->len; k++) {
        double value = g_array_index(values, double, k);
        dropped[k] = value < settings->range.low || value > settings->range.high;
    }
    keep_values(values, positive_start, dropped);
    if (values->len > 0 && (!both_modes || (*positive_start && *positive_start < values->len)))
        return true;
    return error_set(err, ERROR_INPUT, "%s: no point of its axis, %g..%g, lies in the `range`",
                     part->path, part->low, part->high);
}

static bool refuse_interpolation(const Part *part, const char *other, Error *err)
{
    if (part->numbered)
        return error_set(err, ERROR_INPUT,
                         "%s: it has no axis, so its %td points cannot be matched to %s",
                         part->path, part->cohort->intensity.rows, other);
    return error_set(err, ERROR_INPUT,
                     "%s: it holds peak lists, which are never interpolated, and its axis is not "
                     "%s; set `bin-width`",
                     part->path, other);
}

/* Whether the bin around `centre` was measured. A peak list that states no range is taken to reach
 * everywhere. */
static bool reaches_bin(const Part *part, const Settings *settings, double centre)
{
    double start = centre - settings->bin_width * (0.5 + SAME_SHARE_OF_VALUE);
    const double *range = part->sparse ? part->cohort->scanned : (double[]){part->low, part->high};
    return (part->sparse && !range[1])
           || (range[0] < start + settings->bin_width && range[1] >= start);
}

static ptrdiff_t count_in_range(Axis axis, const Settings *settings)
{
    ptrdiff_t count = 0;
    for (ptrdiff_t k = 0; k < axis.count; k++)
        count += !(axis.values[k] < settings->range.low || axis.values[k] > settings->range.high);
    return count;
}

/* Marks the points that some part does not cover, and counts the parts that are interpolated. */
static bool survey(const Part *parts, int count, const Settings *settings, Axis target,
                   bool *missed, int *interpolated, Error *err)
{
    for (const Part *part = parts; part < parts + count; part++) {
        if (is_binned(settings)) {
            for (ptrdiff_t k = 0; k < target.count; k++)
                missed[k] |= !reaches_bin(part, settings, target.values[k]);
            continue;
        }
        if (part_has_axis(part, target))
            continue;
        g_autofree Tap *taps = taps_onto(part, settings, target);
        ptrdiff_t exact = taps_count_exact(taps, target.count), covered = 0;
        if (!part_interpolates(part, settings)
            && (exact < target.count || exact < count_in_range(part_axis(part), settings)))
            return refuse_interpolation(
                part, settings->points ? "the even `points`" : "that of the other files", err);
        for (ptrdiff_t k = 0; k < target.count; k++) {
            missed[k] |= taps[k].index == NOWHERE;
            covered += taps[k].index != NOWHERE;
        }
        *interpolated += exact < covered || exact < count_in_range(part_axis(part), settings);
    }
    return true;
}

static bool drop_uncovered(const Part *parts, int count, const Settings *settings, GArray *values,
                           ptrdiff_t *positive_start, Cohort *joined, Error *err)
{
    Axis target = {(double *)(void *)values->data, values->len, *positive_start, ""};

    g_autofree bool *dropped = g_new0(bool, target.count);
    int interpolated = 0;
    if (!survey(parts, count, settings, target, dropped, &interpolated, err))
        return false;

    keep_values(values, positive_start, dropped);
    if (values->len == 0)
        return error_set(err, ERROR_INPUT, "the files' axes share no point");
    double first = g_array_index(values, double, 0);
    double last = g_array_index(values, double, values->len - 1);
    if (interpolated || values->len < target.count)
        cohort_note(joined, NULL,
                    "Spectra were put on one grid of %u points over the shared range %g..%g%s",
                    values->len, MIN(first, last), MAX(first, last),
                    interpolated ? ", interpolating linearly but never across a gap" : "");
    return true;
}

bool align_together(Part *parts, int count, const Settings *settings, Cohort *joined, Error *err)
{
    const Part *named = parts;
    while (!*named->cohort->axis_units && named + 1 < parts + count)
        named++;
    for (const Part *part = parts; part < parts + count; part++)
        if (!check_kind(part, part_axis(named), named->path, err))
            return false;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    ptrdiff_t positive_start = 0;
    if (!propose_axis(parts, count, settings, values, &positive_start, err)
        || !cut_to_range(values, &positive_start, settings, parts, err)
        || !drop_uncovered(parts, count, settings, values, &positive_start, joined, err))
        return false;
    Axis target = {(double *)(void *)values->data, values->len, positive_start,
                   named->cohort->axis_units};
    return resample_parts(parts, count, settings, target, joined, err);
}

/* A given axis */

static bool check_cover(const Part *part, const Settings *settings, Axis axis, bool *interpolated,
                        Error *err)
{
    const char *model = "the model's axis";
    g_autofree Tap *taps = taps_onto(part, settings, axis);
    ptrdiff_t exact = taps_count_exact(taps, axis.count);
    bool cut = !isnan(settings->range.low) || settings->missing == MISSING_DROP_POINT;
    if (!is_binned(settings) && !part_interpolates(part, settings)
        && (exact < axis.count || (part->numbered && !cut && part_axis(part).count != axis.count)))
        return refuse_interpolation(part, model, err);

    const double *scanned = part->cohort->scanned;
    ptrdiff_t missed = 0, first = 0;
    for (ptrdiff_t k = axis.count; k--;)
        if (is_binned(settings) ? !reaches_bin(part, settings, axis.values[k])
                                : taps[k].index == NOWHERE) {
            missed++;
            first = k;
        }
    *interpolated |= !is_binned(settings) && exact < axis.count;
    return missed == 0
           || error_set(err, ERROR_INPUT,
                        "%s: its axis, %g..%g, does not cover %td of the points of %s, such as %g; "
                        "spectra are never extrapolated or interpolated across a gap",
                        part->path, scanned[1] ? scanned[0] : part->low,
                        scanned[1] ? scanned[1] : part->high, missed, model, axis.values[first]);
}

bool align_onto(Part *parts, int count, const Settings *settings, Axis axis, Cohort *joined,
                Error *err)
{
    g_auto(Faults) faults = {0};
    bool interpolated = false;
    for (const Part *part = parts; part < parts + count; part++)
        if (!check_kind(part, axis, "the model", err)
            || !check_cover(part, settings, axis, &interpolated, err))
            faults_add(&faults, "%s", err->message);
    if (interpolated)
        cohort_note(joined, NULL, "Spectra were interpolated linearly onto the model's axis");
    return faults_none(&faults, err) && resample_parts(parts, count, settings, axis, joined, err);
}
