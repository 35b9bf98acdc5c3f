#include "import/resample.h"

#include <malloc.h>

#include "import/averaging.h"
#include "import/peaks.h"

enum { TRIM_VALUES = 1 << 20 };
static const double SAME_SHARE_OF_STEP = 0.01;

static inline bool same_value(const Axis *axis, ptrdiff_t i, double x)
{
    const double *v = axis->values;
    double before = i > 0 ? fabs(v[i] - v[i - 1]) : INFINITY;
    double after = i + 1 < axis->count ? fabs(v[i + 1] - v[i]) : INFINITY;
    double size = MAX(fabs(v[0]), fabs(v[axis->count - 1]));
    return fabs(v[i] - x)
           <= MIN(SAME_SHARE_OF_VALUE * size, SAME_SHARE_OF_STEP * MIN(before, after));
}

/* The last point that does not lie beyond x, or the first. `hint` saves the search. */
static ptrdiff_t point_before(const Axis *axis, double x, ptrdiff_t hint)
{
    const double *v = axis->values, sign = v[0] <= v[axis->count - 1] ? 1 : -1;
    for (ptrdiff_t i = MAX(hint - 1, 0); i <= hint + 1 && i + 1 < axis->count; i++)
        if (sign * v[i] <= sign * x && sign * x < sign * v[i + 1])
            return i;
    ptrdiff_t low = 0, high = axis->count;
    while (high - low > 1) {
        ptrdiff_t middle = low + (high - low) / 2;
        *(sign * v[middle] <= sign * x ? &low : &high) = middle;
    }
    return low;
}

static Tap tap_at(const Axis *axis, double x, bool interpolate, ptrdiff_t hint)
{
    ptrdiff_t i = point_before(axis, x, hint);
    if (axis->values[i] == x || same_value(axis, i, x))
        return (Tap){i, 0};
    if (i + 1 == axis->count)
        return (Tap){NOWHERE, 0};
    if (same_value(axis, i + 1, x))
        return (Tap){i + 1, 0};
    double weight = (x - axis->values[i]) / (axis->values[i + 1] - axis->values[i]);
    bool between = interpolate && weight > 0 && !axis_has_gap_after(axis->values, axis->count, i);
    return between ? (Tap){i, weight} : (Tap){NOWHERE, 0};
}

bool resample_interpolates(const Axis *own, const Settings *settings)
{
    return own->kind == AXIS_CONTINUOUS && !is_binned(settings);
}

bool resample_matches(const Axis *own, const Settings *settings, const Axis *target)
{
    return settings->match_ppm > 0 && own->kind == AXIS_PEAKS && target->kind == AXIS_PEAKS
           && !own->names && !target->names && !own->bin_width && !target->bin_width;
}

/* Programs that number their features give unrelated ones the same name, but not the same m/z. */
static void tap_names(const Axis *own, const Axis *target, Tap *taps)
{
    const double same_mass = 0.05;
    bool have_values = own->kind != AXIS_NUMBERED && target->kind != AXIS_NUMBERED;
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (ptrdiff_t i = 0; i < own->count; i++)
        g_hash_table_insert(places, own->names[i], &own->values[i]);
    for (ptrdiff_t k = 0; k < target->count; k++) {
        const double *value = g_hash_table_lookup(places, target->names[k]);
        bool same = value && (!have_values || fabs(*value - target->values[k]) <= same_mass);
        taps[k].index = same ? value - own->values : NOWHERE;
    }
}

static void tap_block(const Axis *own, const Settings *settings, const Axis *target, Tap *taps)
{
    if (own->names && target->names) {
        tap_names(own, target, taps);
        return;
    }
    g_autofree ptrdiff_t *partners = resample_matches(own, settings, target)
                                         ? peaks_match(own, target, settings->match_ppm)
                                         : NULL;
    for (ptrdiff_t k = 0, hint = 0; k < target->count; k++) {
        taps[k] = partners
                      ? (Tap){partners[k], 0}
                      : tap_at(own, target->values[k], resample_interpolates(own, settings), hint);
        hint = taps[k].index + 1;
    }
}

Tap *taps_onto(const Axis *own, const Settings *settings, const Axis *target)
{
    Tap *taps = g_new0(Tap, target->count);
    for (int b = 0; b < target->block_count; b++) {
        Axis from = axis_block(own, b), to = axis_block(target, b);
        Tap *first = taps + target->blocks[b].start;
        tap_block(&from, settings, &to, first);
        for (Tap *tap = first; tap < first + to.count; tap++)
            tap->index += tap->index == NOWHERE ? 0 : own->blocks[b].start;
    }
    return taps;
}

static void resample(View from, const Tap *taps, const Averaging *averaging, Matrix *to,
                     ptrdiff_t first)
{
    for (ptrdiff_t j = 0; j < from.cols; j++) {
        const double *x = view_column(from, j);
        double *y = matrix_column(to, first + j);
        for (ptrdiff_t k = 0; k < to->rows; k++) {
            Tap tap = taps[k];
            y[k] = tap.index == NOWHERE ? 0
                   : tap.weight == 0
                       ? x[tap.index]
                       : (1 - tap.weight) * x[tap.index] + tap.weight * x[tap.index + 1];
        }
        averaging_apply(averaging, x, y);
    }
}

/* The parts give up their memory as the result takes it. */
static bool fill(Part *parts, int count, const Settings *settings, const Axis *target, Matrix *all,
                 Error *err)
{
    g_autofree Tap *taps = NULL;
    g_auto(Averaging) averaging = {0};
    for (ptrdiff_t i = 0, first = 0, held = 0; i < count; i++) {
        Cohort *cohort = parts[i].cohort;
        Axis *before = i ? &parts[i - 1].cohort->axis : NULL;
        if (!before || before->kind != cohort->axis.kind || !before->names != !cohort->axis.names
            || !axis_same_points(before, &cohort->axis)) {
            g_free(taps);
            taps = taps_onto(&cohort->axis, settings, target);
            averaging_free(&averaging);
            averaging = averaging_plan(&cohort->axis, settings, target, taps);
        }
        if (!part_restore(&parts[i], settings, err))
            return error_wrap(err, "%s", parts[i].path);
        resample(cohort->intensity, taps, &averaging, all, first);
        first += cohort_size(cohort);
        matrix_free(&cohort->storage);
        if (before)
            axis_free(before);
        /* malloc would keep the many small blocks for itself. */
        held += all->rows * cohort_size(cohort);
        if (held > TRIM_VALUES) {
            malloc_trim(0);
            held = 0;
        }
    }
    return true;
}

bool resample_parts(Part *parts, int count, const Settings *settings, Cohort *joined, Error *err)
{
    const Axis *target = &joined->axis;
    g_auto(Matrix) all = {0};
    ptrdiff_t samples = 0;
    for (int i = 0; i < count; i++)
        samples += cohort_size(parts[i].cohort);
    if (count == 1 && axis_same_points(&parts->cohort->axis, target) && parts->cohort->storage.data)
        all = matrix_steal(&parts->cohort->storage);
    else if (samples > G_MAXINT || !matrix_alloc_unset(&all, target->count, samples, err))
        return error_set(err, ERROR_SYSTEM, "not enough memory for %td spectra of %td points",
                         samples, target->count);
    if (parts->cohort->intensity.data != all.data
        && !fill(parts, count, settings, target, &all, err))
        return false;
    for (int i = 0; i < count; i++)
        parts[i].cohort->intensity.data = NULL;
    cohort_take_intensity(joined, &all);
    return true;
}
