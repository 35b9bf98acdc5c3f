#include "analysis/plot/axis.h"

#include <glib.h>

Span axis_limits(const PlotAxis *axis)
{
    if (axis->names)
        return (Span){-0.5, MAX(axis->count, 1) - 0.5};
    Span span = axis->span;
    double width = span.high - span.low, size = fmax(fabs(span.low), fabs(span.high));
    if (!isfinite(width) || width < 0)
        return (Span){0, 1};
    double pad = axis->pad * width;
    if (width <= 1e-9 * size || width < 1e-290)
        pad = axis->whole || size < 1e-280 ? 0.5 : 0.1 * size;
    return (Span){span.low - pad, span.high + pad};
}

/* The smallest of 1, 2 and 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), lead = least / power * (1 - 1e-9);
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static Number tick_label(double value, double step, double largest)
{
    int step_power = (int)floor(log10(step) + 1e-9);
    if (value == 0 || (largest >= 1e-3 && largest < 1e6))
        return number_fixed(value, value == 0 ? 0 : MAX(0, -step_power));
    return number_significant(value,
                              MAX(1, (int)floor(log10(fabs(value)) + 1e-9) - step_power + 1));
}

static Ticks round_ticks(const PlotAxis *axis, double wanted)
{
    Span limits = axis_limits(axis);
    double step = round_step((limits.high - limits.low) / CLAMP(wanted, 3, AXIS_MAX_TICKS - 2));
    if (floor(limits.high / step) - ceil(limits.low / step) < 1)
        step = round_step(0.4 * step); /* one tick would give no scale */
    if (axis->whole)
        step = fmax(step, 1);
    double first = ceil(limits.low / step - 1e-9), last = floor(limits.high / step + 1e-9);
    Ticks ticks = {0};
    for (; first + ticks.count <= last && ticks.count < AXIS_MAX_TICKS; ticks.count++) {
        double at = (first + ticks.count) * step;
        ticks.at[ticks.count] = at;
        ticks.label[ticks.count] = tick_label(at, step, fmax(-first, last) * step);
    }
    return ticks;
}

Ticks axis_ticks(const PlotAxis *axis, double wanted)
{
    if (!axis->blocks)
        return round_ticks(axis, wanted);
    Ticks ticks = {0};
    double width = axis->span.high - axis->span.low;
    for (const PlotBlock *block = axis->blocks; block < axis->blocks + axis->block_count; block++) {
        Ticks own = round_ticks(&(PlotAxis){.span = block->span, .whole = axis->whole},
                                wanted * (block->span.high - block->span.low) / width);
        for (int i = 0; i < own.count && ticks.count < AXIS_MAX_TICKS; i++) {
            double at = own.at[i] + block->shift;
            bool crowded = false;
            for (int other = 0; other < ticks.count; other++)
                crowded |= fabs(at - ticks.at[other]) < 0.7 * width / wanted;
            ticks.at[ticks.count] = at;
            ticks.label[ticks.count] = own.label[i];
            ticks.count += !crowded;
        }
    }
    return ticks;
}
