#include "core/axis.h"

#include <glib.h>
#include <math.h>

int axis_direction(const double *axis, ptrdiff_t count)
{
    int direction = count > 1 && axis[1] < axis[0] ? -1 : 1;
    for (ptrdiff_t i = 1; i < count; i++)
        if (!(direction * (axis[i] - axis[i - 1]) > 0))
            return 0;
    return direction;
}

bool axis_is_whole(const double *axis, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        if (axis[i] != floor(axis[i]))
            return false;
    return true;
}

bool axis_counts(const double *axis, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        if (axis[i] != axis[0] + (double)i)
            return false;
    return count > 0 && (axis[0] == 0 || axis[0] == 1);
}

static double step_after(const double *axis, ptrdiff_t i)
{
    return fabs(axis[i + 1] - axis[i]);
}

static double ratio(double a, double b)
{
    return MAX(a, b) / MIN(a, b);
}

bool axis_is_peak_list(const double *axis, ptrdiff_t count)
{
    /* A gap makes one step unlike its neighbours; rounding can double a step, but no more. */
    const double alike = 1.1, doubled = 2.05;
    ptrdiff_t lonely = 0, jumps = 0, steps = count - 1;
    /* Once half of the steps have a like neighbour, the rest cannot change the answer. */
    for (ptrdiff_t i = 0; i < steps && 2 * (i - lonely) < steps; i++) {
        double step = step_after(axis, i);
        double before = i > 0 ? ratio(step, step_after(axis, i - 1)) : INFINITY;
        double after = i + 1 < steps ? ratio(step, step_after(axis, i + 1)) : INFINITY;
        lonely += MIN(before, after) > alike;
        jumps += i > 0 && before > doubled;
    }
    return 2 * lonely > steps && 8 * jumps > steps;
}

bool axis_has_gap_after(const double *axis, ptrdiff_t count, ptrdiff_t i)
{
    enum { REACH = 3 };
    const double far_longer = 2.5;
    int votes = 0;
    for (ptrdiff_t k = MAX(i - REACH, 0); k <= MIN(i + REACH, count - 2); k++)
        if (k != i)
            votes += step_after(axis, i) > far_longer * step_after(axis, k) ? 1 : -1;
    return votes > 0;
}

/* The only point that lies off the even steps through two others, or -1. */
static ptrdiff_t only_stray(const double *axis, ptrdiff_t count, ptrdiff_t first, ptrdiff_t last)
{
    double step = (axis[last] - axis[first]) / (double)(last - first);
    ptrdiff_t stray = -1;
    bool slipped = false;
    for (ptrdiff_t i = 0; i < count; i++) {
        double steps_off = (axis[i] - axis[first]) / step - (double)(i - first);
        if (fabs(steps_off) < 0.75)
            continue;
        /* An end may lie beyond a gap, unless it has plainly lost its decimal mark. */
        double outwards = i == 0 ? -steps_off : i == count - 1 ? steps_off : -1;
        double decades = log10(axis[i] / (axis[i] - steps_off * step));
        bool shifted = round(decades) != 0 && fabs(decades - round(decades)) < 1e-3;
        if (outwards > 0 && !shifted)
            continue;
        if (stray >= 0)
            return -1;
        stray = i;
        /* Gaps and picked peaks are uneven too, but they keep their order. */
        slipped = shifted || !axis_direction(axis, count);
    }
    return slipped ? stray : -1;
}

ptrdiff_t axis_find_stray(const double *axis, ptrdiff_t count)
{
    enum { LEAST_POINTS = 8 };
    if (count < LEAST_POINTS)
        return -1;
    ptrdiff_t stray = only_stray(axis, count, 1, count - 2);
    return stray >= 0 ? stray : only_stray(axis, count, 2, count - 3);
}

bool axis_looks_like_ppm(const double *axis, ptrdiff_t count)
{
    double first = axis[0], last = axis[count - 1];
    double low = MIN(first, last), high = MAX(first, last);
    /* Near-infrared wavelengths in micrometres ascend from 0.7. */
    return low >= -30 && high >= 3 && high <= 40 && (last < first ? low < 2.5 : low < 0.7)
           && !axis_is_whole(axis, count);
}
