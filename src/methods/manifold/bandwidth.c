#include "methods/manifold/bandwidth.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

#include "kernels/elementary.h"
#include "linalg/dense.h"

enum { NEAREST = 8, LOWEST_POWER = -78, HIGHEST_POWER = 2 };

/* The 81 kernel sums are taken over a histogram, whose bins are the leading bits of a double and
 * stand for their means. That is good to 2e-6, and costs one pass over the pairs. */
enum { BIN_BITS = 7, LOWEST_EXPONENT = -100, HIGHEST_EXPONENT = 1 };
enum { BINS = (HIGHEST_EXPONENT - LOWEST_EXPONENT) << BIN_BITS };
enum { BIN_COUNT, BIN_SUM, BIN_ROWS };

static ptrdiff_t bin_of(double s)
{
    int64_t bits = 0;
    memcpy(&bits, &s, sizeof bits);
    int64_t bin = (bits >> (52 - BIN_BITS)) - ((1023 + LOWEST_EXPONENT) << BIN_BITS);
    return CLAMP(bin, 0, BINS - 1);
}

static double scaled_distance(const Neighbours *neighbours, ptrdiff_t query, ptrdiff_t i,
                              double own, const double *width)
{
    return matrix_column(&neighbours->distance, query)[i]
           / (own * width[neighbours_of(neighbours, query)[i]]);
}

/* A power of two near the largest scaled distance, so that no unit of intensity is out of range. */
static bool find_unit(const Distribution *distribution, const Neighbours *neighbours,
                      const double *width, double *unit, Error *err)
{
    double negated = 0;
    for (ptrdiff_t c = 0; c < neighbours->distance.cols; c++) {
        double own = width[distributed_column(distribution, c)];
        for (ptrdiff_t i = 0; i < neighbours->distance.rows; i++)
            negated = MIN(negated, -scaled_distance(neighbours, c, i, own, width));
    }
    if (!distributed_combine(distribution, COMBINE_LEAST, &(Matrix){&negated, 1, 1, 1}, err))
        return false;
    *unit = negated < -1e-280 ? ldexp(1, ilogb(negated)) : 1;
    return true;
}

static bool histogram(const Distribution *distribution, const Neighbours *neighbours,
                      const double *width, double unit, Matrix *bins, Error *err)
{
    if (!matrix_alloc(bins, BIN_ROWS, BINS, err))
        return false;
    for (ptrdiff_t c = 0; c < neighbours->distance.cols; c++) {
        double own = unit * width[distributed_column(distribution, c)];
        for (ptrdiff_t i = 0; i < neighbours->distance.rows; i++) {
            double s = scaled_distance(neighbours, c, i, own, width);
            double *bin = matrix_column(bins, bin_of(s));
            bin[BIN_COUNT]++;
            bin[BIN_SUM] += s;
        }
    }
    return distributed_combine(distribution, COMBINE_SUM, bins, err);
}

bool bandwidth_tune(const Distribution *distribution, const Neighbours *neighbours,
                    const double *width, Tuning *tuning, Error *err)
{
    g_auto(Matrix) bins = {0};
    double unit = 1;
    if (!find_unit(distribution, neighbours, width, &unit, err)
        || !histogram(distribution, neighbours, width, unit, &bins, err))
        return false;
    g_autofree double *count = g_new(double, 3 * BINS);
    double *mean = count + BINS, *kernel = mean + BINS;
    int used = 0;
    *tuning = (Tuning){.flat = 2 * unit};
    for (ptrdiff_t b = 0; b < BINS; b++) {
        const double *bin = matrix_column(&bins, b);
        if (bin[BIN_COUNT] > 0) {
            count[used] = bin[BIN_COUNT];
            mean[used++] = bin[BIN_SUM] / bin[BIN_COUNT];
        }
    }
    double previous = 0, steepest = 0;
    for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++) {
        double rate = -ldexp(0.25, -power);
        for (int b = 0; b < used; b++)
            kernel[b] = rate * mean[b];
        DISPATCH(exp_each)(kernel, used);
        double sum = dense_dot(count, kernel, used);
        if (power > LOWEST_POWER && sum / previous > steepest) {
            steepest = sum / previous;
            tuning->epsilon = ldexp(unit, power - 1);
        }
        previous = sum;
    }
    tuning->dimension = fmax(1, round(2 * log2(steepest)));
    return true;
}

/* The nearest of a training spectrum's neighbours is itself, so it is not counted in the mean. */
static double radius_of(const Neighbours *neighbours, ptrdiff_t query)
{
    ptrdiff_t k = neighbours->distance.rows, count = MIN(NEAREST, k);
    double nearest[NEAREST], sum = 0;
    gsl_sort_smallest(nearest, count, matrix_column(&neighbours->distance, query), 1, k);
    for (ptrdiff_t i = 0; i < count; i++)
        sum += nearest[i];
    return sqrt(sum / (double)MAX(count - 1, 1));
}

bool bandwidth_learn(const Distribution *distribution, int n, const Neighbours *neighbours,
                     Matrix *radius, Density *density, Error *err)
{
    if (!matrix_alloc(radius, 1, n, err))
        return false;
    for (ptrdiff_t c = 0; c < neighbours->distance.cols; c++)
        radius->data[distributed_column(distribution, c)] = radius_of(neighbours, c);
    if (!distributed_combine(distribution, COMBINE_SUM, radius, err))
        return false;
    /* Many copies of one spectrum would otherwise have a density that no graph can join. */
    double mean = 0;
    for (int j = 0; j < n; j++)
        mean += radius->data[j] / n;
    double least = mean > 1e-140 ? 1e-3 * mean : 1;
    for (int j = 0; j < n; j++)
        radius->data[j] = fmax(radius->data[j], least);
    Tuning tuning = {0};
    if (!bandwidth_tune(distribution, neighbours, radius->data, &tuning, err))
        return false;
    *density = (Density){tuning.epsilon, tuning.dimension, least, view_of(radius)};
    return true;
}

double bandwidth_kernel(const Neighbours *neighbours, ptrdiff_t query, double epsilon, double own,
                        const double *width, double *weights)
{
    ptrdiff_t k = neighbours->distance.rows;
    double shift = -INFINITY;
    for (ptrdiff_t i = 0; i < k; i++) {
        weights[i] = scaled_distance(neighbours, query, i, own, width) * (-0.25 / epsilon);
        shift = MAX(shift, weights[i]);
    }
    for (ptrdiff_t i = 0; i < k; i++)
        weights[i] -= shift;
    DISPATCH(exp_each)(weights, k);
    return shift;
}

bool bandwidth_estimate(const Density *density, const Neighbours *neighbours, Matrix *bandwidth,
                        Error *err)
{
    ptrdiff_t k = neighbours->distance.rows;
    double m = density->dimension;
    g_autofree double *weights = g_new(double, k);
    if (!matrix_alloc(bandwidth, 1, neighbours->distance.cols, err))
        return false;
    for (ptrdiff_t q = 0; q < bandwidth->cols; q++) {
        double r = fmax(radius_of(neighbours, q), density->least_radius), sum = 0;
        double shift =
            bandwidth_kernel(neighbours, q, density->epsilon, r, density->radius.data, weights);
        for (ptrdiff_t i = 0; i < k; i++)
            sum += weights[i];
        double log_density = shift + log(sum / (double)density->radius.cols) - m * log(r)
                             - m / 2 * log(4 * G_PI * density->epsilon);
        bandwidth->data[q] = exp(-log_density / (m + 2));
    }
    return true;
}
