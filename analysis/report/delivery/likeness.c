#include "analysis/report/delivery/likeness.h"

#include <gsl/gsl_statistics_double.h>

#include "linalg/dense.h"

enum { LEAST_CLASS = 5, MOST_FOR_MEDIAN = 201, BLOCK = 64 };
/* An outlier's distance, sqrt(1 - r), passes its group's median by this many robust standard
 * deviations (Iglewicz and Hoaglin 1993), and is also half as large again. */
static const double DEVIATIONS = 3.5, LEAST_RATIO = 1.5, MAD_TO_DEVIATION = 1.4826;

static double inverse_length(const Cohort *cohort, int sample)
{
    double length = dense_norm(view_column(cohort->intensity, sample), cohort->intensity.rows);
    return length > 0 ? 1 / length : 0;
}

void likeness_shape(const Cohort *cohort, int sample, double *shape)
{
    double scale = inverse_length(cohort, sample);
    for (ptrdiff_t i = 0; i < cohort->intensity.rows; i++)
        shape[i] = scale * view_column(cohort->intensity, sample)[i];
}

double likeness_median_of(double *values, int count)
{
    int known = 0;
    for (int i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[known++] = values[i];
    return known ? gsl_stats_median(values, 1, known) : NAN;
}

void likeness_median(const Cohort *cohort, const int *group, int wanted, double *median)
{
    View x = cohort->intensity;
    int size = 0, count = 0, members[MOST_FOR_MEDIAN];
    double scales[MOST_FOR_MEDIAN];
    for (int j = 0; j < x.cols; j++)
        size += !group || group[j] == wanted;
    for (int j = 0, seen = 0, step = 1 + (size - 1) / MOST_FOR_MEDIAN; j < x.cols; j++)
        if ((!group || group[j] == wanted) && seen++ % step == 0) {
            scales[count] = inverse_length(cohort, j);
            members[count++] = j;
        }
    g_autofree double *block = g_new(double, BLOCK *MOST_FOR_MEDIAN);
    for (ptrdiff_t first = 0; first < x.rows; first += BLOCK) {
        ptrdiff_t rows = MIN(BLOCK, x.rows - first);
        for (int m = 0; m < count; m++)
            for (ptrdiff_t i = 0; i < rows; i++)
                block[i * count + m] = scales[m] * view_column(x, members[m])[first + i];
        for (ptrdiff_t i = 0; i < rows; i++)
            median[first + i] = gsl_stats_median(block + i * count, 1, count);
    }
}

static double correlation_of(const double *x, const double *y, ptrdiff_t n)
{
    double sum_x = 0, sum_y = 0;
    for (ptrdiff_t i = 0; i < n; i++) {
        sum_x += x[i];
        sum_y += y[i];
    }
    double xx = dense_dot(x, x, n), spread = xx - sum_x * sum_x / (double)n;
    double other = dense_dot(y, y, n) - sum_y * sum_y / (double)n;
    if (!(spread > 1e-12 * xx))
        return NAN;
    double r =
        other > 0 ? (dense_dot(x, y, n) - sum_x * sum_y / (double)n) / sqrt(spread * other) : 0;
    return CLAMP(r, -1, 1);
}

static void mark_outliers(Likeness *likeness, int size, int group)
{
    g_autofree double *distances = g_new(double, size);
    int count = 0;
    for (int j = 0; j < size; j++)
        if (likeness->group[j] == group && !isnan(likeness->correlation[j]))
            distances[count++] = sqrt(1 - likeness->correlation[j]);
    double middle = likeness_median_of(distances, count);
    for (int k = 0; k < count; k++)
        distances[k] = fabs(distances[k] - middle);
    double deviation = MAD_TO_DEVIATION * likeness_median_of(distances, count);
    double limit = fmax(middle + DEVIATIONS * deviation, fmax(LEAST_RATIO * middle, 1e-6));
    for (int j = 0; j < size; j++)
        if (likeness->group[j] == group) {
            double r = likeness->correlation[j];
            likeness->outlying[j] = !(r > 0) || (count >= LEAST_CLASS && sqrt(1 - r) > limit);
            likeness->outliers += likeness->outlying[j];
        }
}

static int compare_worst_first(const void *a, const void *b, void *user)
{
    const Likeness *likeness = user;
    int i = *(const int *)a, k = *(const int *)b;
    double x = fmax(likeness->correlation[i], -2), y = fmax(likeness->correlation[k], -2);
    int flagged = likeness->outlying[k] - likeness->outlying[i];
    return flagged ? flagged : x != y ? (x > y) - (x < y) : i - k;
}

bool likeness_measure(const Cohort *cohort, Likeness *likeness, Error *err)
{
    int size = cohort_size(cohort), groups = 1;
    ptrdiff_t points = cohort->intensity.rows;
    g_auto(Factor) classes = cohort_known_factor(cohort, LABEL_CLASS);
    g_autofree int *of_class = g_new0(int, classes.count + 1);
    *likeness = (Likeness){.group = g_new0(int, size),
                           .correlation = g_new(double, size),
                           .outlying = g_new0(bool, size),
                           .order = g_new(int, size)};
    for (int j = 0; classes.count && j < size; j++)
        if (classes.codes[j] >= 0)
            of_class[classes.codes[j]]++;
    for (int c = 0; c < classes.count; c++)
        of_class[c] = of_class[c] >= LEAST_CLASS ? groups++ : 0;
    for (int j = 0; classes.count && j < size; j++)
        likeness->group[j] = classes.codes[j] >= 0 ? of_class[classes.codes[j]] : 0;
    if (!matrix_alloc(&likeness->typical, points, groups, err))
        return false;
    for (int g = 0; g < groups; g++)
        likeness_median(cohort, g ? likeness->group : NULL, g,
                        matrix_column(&likeness->typical, g));
    g_autofree double *shape = g_new(double, points);
    for (int j = 0; j < size; j++) {
        likeness_shape(cohort, j, shape);
        likeness->correlation[j] =
            correlation_of(shape, matrix_column(&likeness->typical, likeness->group[j]), points);
        likeness->order[j] = j;
    }
    for (int g = 0; g < groups; g++)
        mark_outliers(likeness, size, g);
    qsort_r(likeness->order, size, sizeof(int), compare_worst_first, likeness);
    return true;
}

void likeness_free(Likeness *likeness)
{
    g_free(likeness->group);
    matrix_free(&likeness->typical);
    g_free(likeness->correlation);
    g_free(likeness->outlying);
    g_free(likeness->order);
}
