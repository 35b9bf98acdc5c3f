/* Top-N: each spectrum keeps its N largest positive bins. The features are the bins that any
 * training spectrum keeps. */
#include <gsl/gsl_statistics_double.h>

#include "methods/method.h"

enum { CANDIDATES_PER_PEAK = 4, SPECTRA_PER_QUESTION = 64 };

/* The bins of one spectrum that may still be among its largest, in ascending order. */
typedef struct {
    int wanted, count, capacity;
    int *bins;
    double *heights; /* scratch */
} Peaks;

static Peaks peaks_new(int wanted)
{
    int capacity = CANDIDATES_PER_PEAK * wanted;
    return (Peaks){wanted, 0, capacity, g_new(int, capacity), g_new(double, capacity)};
}

static void peaks_free(Peaks *peaks)
{
    g_free(peaks->bins);
    g_free(peaks->heights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Peaks, peaks_free)

/* Keeps the wanted number, ties going to the lowest bin, and returns the least height kept. */
static double peaks_prune(Peaks *peaks, const double *x)
{
    for (int i = 0; i < peaks->count; i++)
        peaks->heights[i] = x[peaks->bins[i]];
    double least = gsl_stats_select(peaks->heights, 1, peaks->count, peaks->count - peaks->wanted);
    int ties = peaks->wanted, kept = 0;
    for (int i = 0; i < peaks->count; i++)
        ties -= peaks->heights[i] > least;
    for (int i = 0; i < peaks->count; i++) {
        int bin = peaks->bins[i];
        peaks->bins[kept] = bin;
        kept += x[bin] > least || (x[bin] == least && ties-- > 0);
    }
    peaks->count = kept;
    return least;
}

static void peaks_find(Peaks *peaks, const double *x, ptrdiff_t points)
{
    double bar = 0;
    peaks->count = 0;
    for (int bin = 0; bin < points; bin++) {
        if (x[bin] <= bar)
            continue;
        peaks->bins[peaks->count++] = bin;
        if (peaks->count == peaks->capacity)
            bar = peaks_prune(peaks, x);
    }
    if (peaks->count > peaks->wanted)
        peaks_prune(peaks, x);
}

static bool top_n_fit(const Training *train, int n, Fit *fit, Error *err)
{
    View x = train->spectra;
    g_auto(Peaks) peaks = peaks_new(n);
    g_autofree bool *kept = g_new0(bool, x.rows);
    ptrdiff_t count = 0;
    for (ptrdiff_t j = 0; j < x.cols; j++) {
        if (j % SPECTRA_PER_QUESTION == 0 && !monitor_continue(train->monitor, err))
            return false;
        peaks_find(&peaks, view_column(x, j), x.rows);
        for (int i = 0; i < peaks.count; i++) {
            count += !kept[peaks.bins[i]];
            kept[peaks.bins[i]] = true;
        }
    }
    if (count == 0)
        return error_set(err, ERROR_NUMERIC, "no training spectrum has a positive value");

    g_auto(Matrix) bins = {0};
    if (!matrix_alloc(&bins, count, 1, err))
        return false;
    for (ptrdiff_t bin = 0, row = 0; bin < x.rows; bin++)
        if (kept[bin])
            bins.data[row++] = (double)bin;
    fit_put(fit, "bins", &bins);
    return true;
}

static bool top_n_transform(const Fit *fit, const Cases *cases, int n, Matrix *features, Error *err)
{
    View bins = fit_part(fit, "bins");
    g_auto(Peaks) peaks = peaks_new(n);
    if (!matrix_alloc(features, bins.rows, cases->spectra.cols, err))
        return false;
    for (ptrdiff_t j = 0; j < cases->spectra.cols; j++) {
        const double *x = view_column(cases->spectra, j);
        peaks_find(&peaks, x, cases->spectra.rows);
        for (ptrdiff_t i = 0, row = 0; i < peaks.count; i++) {
            while (row < bins.rows && bins.data[row] < peaks.bins[i])
                row++;
            if (row < bins.rows && bins.data[row] == peaks.bins[i])
                matrix_column(features, j)[row] = x[peaks.bins[i]];
        }
    }
    return true;
}

static double top_n_cost(double points, double samples, double n, G_GNUC_UNUSED double iterations)
{
    return samples * (1e-9 * points + 2e-7 * n);
}

const Method method_top_n = {
    .name = "top-n",
    .title = "the N largest peaks of each spectrum",
    .reference =
        "Zhvansky E, et al. (2021). Comparison of dimensionality reduction methods in mass spectra "
        "of astrocytoma and glioblastoma tissues.",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC,
    .count_noun = "peak",
    .counts = "5,10,25,75,200",
    .cost = top_n_cost,
    .fit = top_n_fit,
    .transform = top_n_transform,
};
