#include "import/resample.h"

#include <string.h>

#include "core/axis.h"

static const double SAME_SHARE_OF_STEP = 0.01;

Axis part_axis(const Part *part)
{
    const Cohort *cohort = part->cohort;
    return (Axis){cohort->axis, cohort->intensity.rows, cohort->positive_start, cohort->axis_units};
}

Axis axis_mode(Axis axis, bool positive)
{
    ptrdiff_t first = positive ? axis.positive_start : 0;
    ptrdiff_t end = positive ? axis.count : axis.positive_start;
    return (Axis){axis.values + first, end - first, 0, axis.units};
}

static bool same_value(Axis axis, ptrdiff_t i, double x)
{
    const double *v = axis.values;
    double before = i > 0 ? fabs(v[i] - v[i - 1]) : INFINITY;
    double after = i + 1 < axis.count ? fabs(v[i + 1] - v[i]) : INFINITY;
    double size = MAX(fabs(v[0]), fabs(v[axis.count - 1]));
    return fabs(v[i] - x)
           <= MIN(SAME_SHARE_OF_VALUE * size, SAME_SHARE_OF_STEP * MIN(before, after));
}

/* The last point that does not lie beyond x, or the first. `hint` saves the search. */
static ptrdiff_t point_before(Axis axis, double x, ptrdiff_t hint)
{
    const double *v = axis.values, sign = v[0] <= v[axis.count - 1] ? 1 : -1;
    if (hint < axis.count && v[hint] == x)
        return hint;
    ptrdiff_t low = 0, high = axis.count;
    while (high - low > 1) {
        ptrdiff_t middle = low + (high - low) / 2;
        *(sign * v[middle] <= sign * x ? &low : &high) = middle;
    }
    return low;
}

static Tap tap_at(Axis axis, double x, bool interpolate, ptrdiff_t hint)
{
    ptrdiff_t i = point_before(axis, x, hint);
    if (axis.values[i] == x || same_value(axis, i, x))
        return (Tap){i, 0};
    if (i + 1 == axis.count)
        return (Tap){NOWHERE, 0};
    if (same_value(axis, i + 1, x))
        return (Tap){i + 1, 0};
    double weight = (x - axis.values[i]) / (axis.values[i + 1] - axis.values[i]);
    bool between = interpolate && weight > 0 && !axis_has_gap_after(axis.values, axis.count, i);
    return between ? (Tap){i, weight} : (Tap){NOWHERE, 0};
}

bool part_interpolates(const Part *part, const Settings *settings)
{
    return !part->cohort->centroided && !part->numbered && !is_binned(settings);
}

Tap *taps_onto(const Part *part, const Settings *settings, Axis target)
{
    Tap *taps = g_new0(Tap, target.count);
    Axis own = part_axis(part);
    ptrdiff_t hint = 0;
    for (ptrdiff_t k = 0; k < target.count; k++) {
        Axis mode = axis_mode(own, k >= target.positive_start);
        taps[k] = tap_at(mode, target.values[k], part_interpolates(part, settings), hint);
        hint = taps[k].index + 1;
        if (taps[k].index != NOWHERE)
            taps[k].index += mode.values - own.values;
    }
    return taps;
}

ptrdiff_t taps_count_exact(const Tap *taps, ptrdiff_t count)
{
    ptrdiff_t exact = 0;
    for (ptrdiff_t k = 0; k < count; k++)
        exact += taps[k].index != NOWHERE && taps[k].weight == 0;
    return exact;
}

bool part_has_axis(const Part *part, Axis axis)
{
    Axis own = part_axis(part);
    return own.count == axis.count
           && memcmp(own.values, axis.values, sizeof(double) * axis.count) == 0;
}

static bool parts_align_alike(const Part *a, const Part *b)
{
    return part_has_axis(a, part_axis(b)) && a->cohort->positive_start == b->cohort->positive_start
           && a->cohort->centroided == b->cohort->centroided && a->numbered == b->numbered;
}

static void resample(View from, const Tap *taps, Matrix *to, ptrdiff_t first)
{
    for (ptrdiff_t j = 0; j < from.cols; j++) {
        const double *x = view_column(from, j);
        double *y = matrix_column(to, first + j);
        for (ptrdiff_t k = 0; k < to->rows; k++) {
            Tap tap = taps[k];
            if (tap.index != NOWHERE)
                y[k] = tap.weight == 0
                           ? x[tap.index]
                           : (1 - tap.weight) * x[tap.index] + tap.weight * x[tap.index + 1];
        }
    }
}

bool resample_parts(Part *parts, int count, const Settings *settings, Axis target, Cohort *joined,
                    Error *err)
{
    g_auto(Matrix) all = {0};
    ptrdiff_t samples = 0;
    for (int i = 0; i < count; i++)
        samples += cohort_size(parts[i].cohort);
    if (count == 1 && part_has_axis(parts, target) && parts->cohort->storage.data)
        all = matrix_steal(&parts->cohort->storage);
    else if (samples > G_MAXINT || !matrix_alloc(&all, target.count, samples, err))
        return error_set(err, ERROR_SYSTEM, "not enough memory for %td spectra of %td points",
                         samples, target.count);
    g_autofree Tap *taps = NULL;
    for (ptrdiff_t i = 0, first = 0; i < count && parts[i].cohort->intensity.data != all.data;
         i++) {
        Cohort *cohort = parts[i].cohort;
        if (i == 0 || !parts_align_alike(&parts[i], &parts[i - 1])) {
            g_free(taps);
            taps = taps_onto(&parts[i], settings, target);
        }
        resample(cohort->intensity, taps, &all, first);
        first += cohort_size(cohort);
        matrix_free(&cohort->storage);
    }
    for (int i = 0; i < count; i++)
        parts[i].cohort->intensity.data = NULL;
    cohort_take_intensity(joined, &all);
    cohort_set_axis(joined, target.values);
    joined->positive_start = target.positive_start;
    joined->axis_units = g_intern_string(target.units);
    return true;
}
