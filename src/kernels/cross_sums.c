/* The sums of kernels/cross.h that read each spectrum once. */
#include "kernels/cross.h"

#include "kernels/vec.h"

void PER_ISA(cross_summarise)(View x, double *squares, double *fingerprints)
{
    enum { CHAINS = 4, STEP = CHAINS * LANES };
    for (ptrdiff_t j = 0; j < x.cols; j++) {
        const double *column = view_column(x, j);
        Vec square[CHAINS] = {0}, print[CHAINS] = {0};
        ptrdiff_t i = 0;
        for (; i + STEP <= x.rows; i += STEP) {
            UNROLL
            for (int c = 0; c < CHAINS; c++) {
                Vec v = vec_load(column + i + c * LANES);
                square[c] += v * v;
                print[c] += square[c] * v;
            }
        }
        for (; i < x.rows; i += LANES) {
            Vec v = vec_load_first(column + i, MIN(LANES, x.rows - i));
            square[0] += v * v;
            print[0] += square[0] * v;
        }
        squares[j] = vec_sum((square[0] + square[1]) + (square[2] + square[3]));
        fingerprints[j] = vec_sum((print[0] + print[1]) + (print[2] + print[3]));
    }
}

enum { GROUP = 8 };

INLINE void group_add(const double *const *column, const double *origin, const double *weights,
                      ptrdiff_t i, ptrdiff_t count, Matrix *sum)
{
    Vec x[GROUP], centre = origin ? vec_load_first(origin + i, count) : (Vec){0};
    UNROLL
    for (int g = 0; g < GROUP; g++)
        x[g] = (count == LANES ? vec_load(column[g] + i) : vec_load_first(column[g] + i, count))
               - centre;
    for (ptrdiff_t k = 0; k < sum->cols; k++) {
        double *to = matrix_column(sum, k) + i;
        Vec total = count == LANES ? vec_load(to) : vec_load_first(to, count);
        UNROLL
        for (int g = 0; g < GROUP; g++)
            total += weights[k * GROUP + g] * x[g];
        if (count == LANES)
            vec_store(to, total);
        else
            for (int l = 0; l < count; l++)
                to[l] = total[l];
    }
}

void PER_ISA(cross_accumulate)(View spectra, const double *origin, View weights, Matrix *sum)
{
    assert(weights.cols == spectra.cols && sum->rows == spectra.rows && sum->cols == weights.rows);
    g_autofree double *group = g_new(double, GROUP *weights.rows);
    Matrix to = *sum; /* a copy that the stores cannot alias */
    ptrdiff_t whole = spectra.rows - spectra.rows % LANES;
    for (ptrdiff_t first = 0; first < spectra.cols; first += GROUP) {
        const double *column[GROUP];
        for (int g = 0; g < GROUP; g++) {
            ptrdiff_t j = MIN(first + g, spectra.cols - 1);
            column[g] = view_column(spectra, j);
            for (ptrdiff_t k = 0; k < weights.rows; k++)
                group[k * GROUP + g] = j == first + g ? view_column(weights, j)[k] : 0;
        }
        for (ptrdiff_t i = 0; i < whole; i += LANES)
            group_add(column, origin, group, i, LANES, &to);
        group_add(column, origin, group, whole, spectra.rows - whole, &to);
    }
}

/* Rounded as vec_add_product rounds. */
INLINE double add_product(double sum, double a, double b)
{
#if defined(__FMA__) || defined(__aarch64__)
    return __builtin_fma(a, b, sum);
#else
    return sum + a * b;
#endif
}

double PER_ISA(cross_pair)(const double *a, const double *b, ptrdiff_t n)
{
    enum { CHAINS = 8, STEP = CHAINS * CROSS_DEPTH };
    double total = 0;
    ptrdiff_t first = 0;
    /* The stretches are summed apart, so several can be under way at once. */
    for (; first + STEP <= n; first += STEP) {
        double sum[CHAINS] = {0};
        for (ptrdiff_t p = first; p < first + CROSS_DEPTH; p++) {
            UNROLL
            for (int c = 0; c < CHAINS; c++)
                sum[c] = add_product(sum[c], a[p + c * CROSS_DEPTH], b[p + c * CROSS_DEPTH]);
        }
        UNROLL
        for (int c = 0; c < CHAINS; c++)
            total += sum[c];
    }
    for (; first < n; first += CROSS_DEPTH) {
        double sum = 0;
        for (ptrdiff_t p = first; p < MIN(first + CROSS_DEPTH, n); p++)
            sum = add_product(sum, a[p], b[p]);
        total += sum;
    }
    return total;
}
