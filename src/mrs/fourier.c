#include "mrs/fourier.h"

#include <gsl/gsl_fft_complex.h>

/* GSL's time grows with the largest prime factor of the length. Past this one, Bluestein's method
 * turns the transform into a convolution whose length is a power of two. */
enum { LARGEST_DIRECT_FACTOR = 31 };

typedef struct Plan {
    ptrdiff_t n, size; /* the length asked for, and the one that GSL transforms */
    gsl_fft_complex_wavetable *table;
    gsl_fft_complex_workspace *work;
    double complex *chirp, *filter, *padded; /* Bluestein's only */
    struct Plan *next;
} Plan;

struct Fourier {
    Plan *plans;
};

static void transform(const Plan *plan, double complex *x, gsl_fft_direction direction)
{
    gsl_fft_complex_transform((double *)x, 1, plan->size, plan->table, plan->work, direction);
}

static ptrdiff_t transform_size(ptrdiff_t n)
{
    ptrdiff_t rest = n;
    for (int factor = 2; factor <= LARGEST_DIRECT_FACTOR; factor++)
        while (rest % factor == 0)
            rest /= factor;
    return rest == 1 ? n : fourier_length(2 * n);
}

static void prepare_chirp(Plan *plan)
{
    ptrdiff_t n = plan->n, size = plan->size;
    plan->chirp = g_new(double complex, n);
    plan->filter = g_new0(double complex, size);
    plan->padded = g_new(double complex, size);
    for (ptrdiff_t j = 0; j < n; j++) {
        plan->chirp[j] = cexp(-I * G_PI * (double)(j * j % (2 * n)) / (double)n);
        plan->filter[j] = plan->filter[(size - j) % size] = conj(plan->chirp[j]) / (double)size;
    }
    transform(plan, plan->filter, gsl_fft_forward);
}

static const Plan *plan_for(Fourier *fourier, ptrdiff_t n)
{
    for (const Plan *known = fourier->plans; known; known = known->next)
        if (known->n == n)
            return known;
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){.n = n, .size = transform_size(n), .next = fourier->plans};
    plan->table = gsl_fft_complex_wavetable_alloc(plan->size);
    plan->work = gsl_fft_complex_workspace_alloc(plan->size);
    if (plan->size != n)
        prepare_chirp(plan);
    return fourier->plans = plan;
}

Fourier *fourier_new(void)
{
    return g_new0(Fourier, 1);
}

void fourier_forward(Fourier *fourier, double complex *x, ptrdiff_t n)
{
    const Plan *plan = plan_for(fourier, n);
    if (!plan->chirp) {
        transform(plan, x, gsl_fft_forward);
        return;
    }
    for (ptrdiff_t j = 0; j < plan->size; j++)
        plan->padded[j] = j < n ? x[j] * plan->chirp[j] : 0;
    transform(plan, plan->padded, gsl_fft_forward);
    for (ptrdiff_t j = 0; j < plan->size; j++)
        plan->padded[j] *= plan->filter[j];
    transform(plan, plan->padded, gsl_fft_backward);
    for (ptrdiff_t j = 0; j < n; j++)
        x[j] = plan->padded[j] * plan->chirp[j];
}

void fourier_backward(Fourier *fourier, double complex *x, ptrdiff_t n)
{
    fourier_forward(fourier, x, n);
    for (ptrdiff_t j = 1; j < n - j; j++) {
        double complex held = x[j];
        x[j] = x[n - j];
        x[n - j] = held;
    }
}

void fourier_free(Fourier *fourier)
{
    while (fourier && fourier->plans) {
        Plan *plan = fourier->plans;
        fourier->plans = plan->next;
        gsl_fft_complex_wavetable_free(plan->table);
        gsl_fft_complex_workspace_free(plan->work);
        g_free(plan->chirp);
        g_free(plan->filter);
        g_free(plan->padded);
        g_free(plan);
    }
    g_free(fourier);
}
