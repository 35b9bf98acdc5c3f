#include "methods/single.h"

#include <math.h>

#include "kernels/scaling.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* The iterations form up to the fourth power of an intensity, which must stay within the range of
 * floats. Between these powers of two it does, and the spectra are fitted as they are. */
enum { LEAST_EXPONENT = -16, MOST_EXPONENT = 20 };

/* A smaller relative residual has a square near the rounding of floats, 1e-7. What the last sources
 * describe may then be rounding, as when one point is a million times the rest. */
static const double LEAST_RESOLVED_ERROR = 1e-3;

/* This thread's floating-point mode, and its bits that treat subnormal numbers as zero. Factor
 * entries decay towards them, and many processors take a hundred times as long over each. */
#ifdef __x86_64__
enum { FLUSH_TO_ZERO = 0x8040 };

static unsigned long mode_get(void)
{
    return _mm_getcsr();
}

static void mode_set(unsigned long mode)
{
    _mm_setcsr((unsigned)mode);
}
#else
enum { FLUSH_TO_ZERO = 1 << 24 };

static unsigned long mode_get(void)
{
    unsigned long mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void mode_set(unsigned long mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#endif

/* Sources have unit length and diagnostics are relative, so no result needs scaling back. */
static bool bring_into_range(Training *train, Matrix *scaled, Error *err)
{
    View x = train->spectra;
    double largest = 0;
    int exponent = 0;
    for (ptrdiff_t j = 0; j < x.cols; j++)
        largest = fmax(largest, DISPATCH(magnitudes)(view_column(x, j), x.rows).largest);
    frexp(largest, &exponent);
    if (exponent >= LEAST_EXPONENT && exponent <= MOST_EXPONENT)
        return true;
    if (!matrix_copy(x, scaled, err))
        return false;
    for (ptrdiff_t i = 0; i < x.rows * x.cols; i++)
        scaled->data[i] = ldexp(scaled->data[i], -exponent);
    train->spectra = view_of(scaled);
    train->gram = (View){0};
    train->lent = false;
    return true;
}

static bool is_resolved(const FitOrder *order)
{
    return matrix_column(&order->fit->diagnostics, order->k - 1)[RECONSTRUCTION_ERROR]
           >= LEAST_RESOLVED_ERROR;
}

bool fit_in_single(const Method *method, const Training *train, const FitOrder *orders, int count,
                   Error *err)
{
    Training seen = *train;
    g_autofree Rng *streams = g_new0(Rng, count);
    g_auto(Matrix) scaled = {0};
    for (int f = 0; f < count; f++)
        streams[f] = orders[f].rng ? *orders[f].rng : streams[f];
    if (!bring_into_range(&seen, &scaled, err))
        return false;

    unsigned long mode = mode_get();
    mode_set(mode | FLUSH_TO_ZERO);
    bool fitted = method_run(method, &seen, orders, count, err);
    mode_set(mode);
    /* Of several, it is not known which failed, and the others must keep their floats. */
    if (!fitted && (err->code != ERROR_NUMERIC || count > 1))
        return false;

    seen.precision = PRECISION_DOUBLE;
    for (int f = 0; f < count; f++) {
        if (fitted && is_resolved(&orders[f]))
            continue;
        *err = (Error){0};
        g_array_set_size(orders[f].fit->parts, 0);
        if (!method_run(method, &seen, &(FitOrder){orders[f].k, &streams[f], orders[f].fit}, 1,
                        err))
            return false;
    }
    return true;
}
