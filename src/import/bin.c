#include "import/bin.h"

#include <float.h>
#include <math.h>

/* Bin numbers stay exact in a double, with room for edge_slack. */
static const double FARTHEST_BIN = 1e13;
static const ptrdiff_t MOST_SUMS = (ptrdiff_t)1 << 31;

/* In bins. 0.3 / 0.1 is just under 3, yet 0.3 belongs to the bin that starts there. */
static double edge_slack(const Bins *bins, double position)
{
    return 4 * DBL_EPSILON * (fabs(position) + fabs(bins->origin));
}

static double bin_coordinate(const Bins *bins, double position)
{
    return (position - bins->origin + edge_slack(bins, position)) * (1 / bins->width);
}

bool bins_cover(const Settings *settings, double low, double high, Bins *bins, Error *err)
{
    assert(settings->bin_width > 0);
    *bins = (Bins){.width = settings->bin_width, .end = INFINITY};
    double first = 0, count = 0;
    if (isnan(settings->range.low)) {
        first = floor(bin_coordinate(bins, low));
        count = floor(bin_coordinate(bins, high)) - first + 1;
    } else {
        bins->origin = low = settings->range.low;
        bins->end = high = settings->range.high;
        count = fmax(1, ceil((high - low - edge_slack(bins, high)) / bins->width));
    }
    if (!(count <= BIN_MAX_COUNT && fabs(first) <= FARTHEST_BIN))
        return error_set(err, ERROR_INPUT,
                         "bin-width %g is too fine for %g..%g, since the limit is %d bins; widen "
                         "the bins or set a narrower range",
                         bins->width, low, high, BIN_MAX_COUNT);
    bins->first = (int64_t)first;
    bins->count = (ptrdiff_t)count;
    return true;
}

void bins_centres(const Bins *bins, double *axis)
{
    for (ptrdiff_t i = 0; i < bins->count; i++) {
        double start = bins->origin + (double)(bins->first + i) * bins->width;
        axis[i] = start + fmin(bins->width, bins->end - start) / 2;
    }
}

/* -1 outside the bins. */
static inline ptrdiff_t bin_of(const Bins *bins, double position)
{
    double at = bin_coordinate(bins, position) - (double)bins->first;
    return at >= 0 && at < (double)bins->count && position < bins->end ? (ptrdiff_t)at : -1;
}

void bins_add(const Bins *bins, const double *position, const double *intensity, ptrdiff_t count,
              double *sums)
{
    const Bins fixed = *bins; /* `sums` cannot alias a copy */
    for (ptrdiff_t i = 0; i < count; i++) {
        ptrdiff_t bin = bin_of(&fixed, position[i]);
        if (bin >= 0)
            sums[bin] += intensity[i];
    }
}

static bool cover_axis(const Cohort *cohort, const Settings *settings, Bins *bins, Error *err)
{
    double low = INFINITY, high = -INFINITY;
    for (ptrdiff_t i = 0; i < cohort->intensity.rows; i++) {
        low = MIN(low, cohort->axis[i]);
        high = MAX(high, cohort->axis[i]);
    }
    if (high < settings->range.low || low >= settings->range.high)
        return error_set(err, ERROR_INPUT, "range %g..%g lies outside the axis, which is %g..%g",
                         settings->range.low, settings->range.high, low, high);
    return bins_cover(settings, low, high, bins, err);
}

bool bin_cohort(Cohort *cohort, const Settings *settings, Error *err)
{
    View from = cohort->intensity;
    if (isnan(settings->bin_width) || from.rows == 0)
        return true;
    Bins bins;
    g_auto(Matrix) sums = {0};
    int modes = cohort->positive_start ? 2 : 1;
    if (!cover_axis(cohort, settings, &bins, err))
        return false;
    if (modes * bins.count * from.cols > MOST_SUMS)
        return error_set(
            err, ERROR_INPUT,
            "%td spectra of %td bins pass the limit of %td intensities; widen `bin-width`",
            from.cols, modes * bins.count, MOST_SUMS);
    if (!matrix_alloc(&sums, modes * bins.count, from.cols, err))
        return false;

    g_autofree ptrdiff_t *row = g_new(ptrdiff_t, from.rows);
    for (ptrdiff_t i = 0; i < from.rows; i++) {
        row[i] = bin_of(&bins, cohort->axis[i]);
        if (row[i] >= 0 && modes == 2 && i >= cohort->positive_start)
            row[i] += bins.count;
    }
    for (ptrdiff_t j = 0; j < from.cols; j++)
        for (ptrdiff_t i = 0; i < from.rows; i++)
            if (row[i] >= 0)
                matrix_column(&sums, j)[row[i]] += view_column(from, j)[i];

    g_autofree double *axis = g_new(double, sums.rows);
    for (int mode = 0; mode < modes; mode++)
        bins_centres(&bins, axis + mode * bins.count);
    cohort_take_intensity(cohort, &sums);
    cohort_set_axis(cohort, axis);
    cohort->positive_start = (modes - 1) * bins.count;
    return true;
}

static bool check_single_mode(Cohort *cohort, const Settings *settings, Error *err)
{
    int wanted =
        (settings->polarity == POLARITY_POSITIVE) - (settings->polarity == POLARITY_NEGATIVE);
    if (cohort->ion_mode == 0)
        cohort_note(cohort, NULL, "`polarity` had no effect on spectra that state no ion mode");
    else if (cohort->ion_mode != wanted)
        return error_set(err, ERROR_INPUT,
                         "holds only %s ions, which is not what `polarity` asks for",
                         cohort->ion_mode < 0 ? "negative" : "positive");
    return true;
}

bool bin_select_polarity(Cohort *cohort, const Settings *settings, Error *err)
{
    ptrdiff_t split = cohort->positive_start;
    if (settings->polarity < 0 || cohort_size(cohort) == 0
        || (split && settings->polarity == POLARITY_BOTH))
        return true;
    if (!split)
        return check_single_mode(cohort, settings, err);
    ptrdiff_t first = settings->polarity == POLARITY_POSITIVE ? split : 0;
    ptrdiff_t count = first ? cohort->intensity.rows - split : split;
    g_auto(Matrix) kept = {0};
    if (!matrix_copy(view_rows(cohort->intensity, first, count), &kept, err))
        return false;
    cohort_take_intensity(cohort, &kept);
    cohort_set_axis(cohort, cohort->axis + first);
    cohort->positive_start = 0;
    return true;
}
