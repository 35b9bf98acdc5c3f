/* Savitzky and Golay (1964): each point becomes the value, or a derivative, of the parabola that
 * best fits its window. Near an end or a gap the window stops moving, as in SciPy's `interp`. */
#include <cblas.h>
#include <math.h>
#include <string.h>

#include "steps/steps.h"

enum { USUAL_WINDOW = 15 };

/* A result below this share of its point is rounding, which a later step would magnify. */
static const double FLAT = 1e-14;

static int window_of(const Settings *settings)
{
    return settings->smooth ? settings->smooth : USUAL_WINDOW;
}

static StepUse derivative_use(const Settings *settings)
{
    return settings->derivative || settings->smooth ? STEP_ALONE : STEP_OFF;
}

/* The weights of a window's points for its point `at`. With t counted from the middle, the
 * polynomials 1, t and t^2 - v are orthogonal, so each is fitted alone. */
static void find_weights(int width, ptrdiff_t at, int order, double *weights)
{
    double w = width, middle = (w - 1) / 2, t = (double)at - middle, v = (w * w - 1) / 12;
    const double derivatives[][3] = {{1, t, t * t - v}, {0, 1, 2 * t}, {0, 0, 2}};
    const double squares[] = {w, w * v, w * (w * w - 1) * (w * w - 4) / 180};
    for (int i = 0; i < width; i++) {
        double u = i - middle, values[] = {1, u, u * u - v};
        weights[i] = 0;
        for (int p = 0; p < MIN(3, width); p++)
            weights[i] += derivatives[order][p] * values[p] / squares[p];
    }
}

/* The spectra's rows are one run of evenly spaced points. */
static void filter_run(Matrix *spectra, int window, int order)
{
    ptrdiff_t n = spectra->rows;
    int width = (int)MIN(window, n), half = width / 2, inner = (int)n - width + 1;
    g_autofree double *weights = g_new(double, (size_t)width *width), *x = g_new(double, n);
    for (ptrdiff_t at = 0; at < width; at++)
        find_weights(width, at, order, weights + at * width);
    for (ptrdiff_t j = 0; j < spectra->cols; j++) {
        double *y = matrix_column(spectra, j);
        memcpy(x, y, sizeof(double) * n);
        memset(y, 0, sizeof(double) * n);
        for (ptrdiff_t at = 0; at < width; at++) {
            ptrdiff_t first = at < half ? 0 : n - width;
            cblas_daxpy(inner, weights[half * width + at], x + at, 1, y + half, 1);
            for (ptrdiff_t i = 0; at != half && i < width; i++)
                y[first + at] += weights[at * width + i] * x[first + i];
        }
        for (ptrdiff_t i = 0; i < n; i++)
            y[i] = fabs(y[i]) < FLAT * fabs(x[i]) ? 0 : y[i];
    }
}

static bool derivative_treat(const Fit *fit, const Cases *cases, Matrix *spectra, Error *err)
{
    const Settings *settings = fit->settings;
    const char *key = settings->derivative ? "derivative" : "smooth";
    if (window_of(settings) % 2 == 0 || window_of(settings) < 3)
        return error_set(err, ERROR_INPUT,
                         "%s: smooth takes an odd number of points from 3, or 0 for none",
                         settings_place(settings, "smooth"));
    if (!axis_has_neighbours(cases->axis))
        return error_set(
            err, ERROR_INPUT,
            "%s: %s needs profile spectra, and these are peaks or named features; leave it out",
            settings_place(settings, key), key);
    for (int b = 0; b < cases->axis->block_count; b++) {
        Axis axis = axis_block(cases->axis, b);
        Matrix run = step_block(spectra, cases->axis, b);
        for (ptrdiff_t i = 0, first = 0; i < axis.count; i++) {
            if (i + 1 < axis.count && !axis_has_gap_after(axis.values, axis.count, i))
                continue;
            run.rows = i + 1 - first;
            filter_run(&run, window_of(settings), settings->derivative);
            run.data += run.rows;
            first = i + 1;
        }
    }
    return true;
}

static Phrase derivative_phrase(const Settings *settings)
{
    static const char *const effects[] = {"smoothed", "differentiated once",
                                          "differentiated twice"};
    return (Phrase){g_strdup_printf("%s by a quadratic filter of %d points",
                                    effects[settings->derivative], window_of(settings)),
                    "Savitzky A, Golay MJE (1964). Smoothing and differentiation of data by "
                    "simplified least squares procedures. Analytical Chemistry 36(8):1627-1639."};
}

const Stage step_derivative = {.name = "derivative",
                               .version = 1,
                               .use = derivative_use,
                               .treat = derivative_treat,
                               .phrase = derivative_phrase};
