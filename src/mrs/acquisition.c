#include "mrs/acquisition.h"

#include <gsl/gsl_statistics_double.h>

/* Powers are taken afresh this often, so that rounding does not build up. */
enum { POWER_RUN = 64 };

void fid_rotate(double complex *fid, ptrdiff_t n, double phase, double frequency)
{
    double complex turn = cexp(I * frequency), factor = 1;
    for (ptrdiff_t j = 0; (phase != 0 || frequency != 0) && j < n; j++) {
        factor = j % POWER_RUN ? factor * turn : cexp(I * (phase + frequency * (double)j));
        fid[j] *= factor;
    }
}

/* Horner's rule, in four interleaved sums that do not wait for each other. */
double complex fid_spectrum_at(const double complex *fid, ptrdiff_t n, double frequency)
{
    enum { SUMS = 4 };
    double complex turn = cexp(-I * frequency), total = 0;
    double c = cos(SUMS * frequency), s = -sin(SUMS * frequency), re[SUMS] = {0}, im[SUMS] = {0};
    ptrdiff_t whole = n - n % SUMS;
    for (ptrdiff_t j = whole; j < n; j++) {
        re[j - whole] = creal(fid[j]);
        im[j - whole] = cimag(fid[j]);
    }
    for (ptrdiff_t j = whole - SUMS; j >= 0; j -= SUMS)
        for (int k = 0; k < SUMS; k++) {
            double turned = re[k] * c - im[k] * s + creal(fid[j + k]);
            im[k] = re[k] * s + im[k] * c + cimag(fid[j + k]);
            re[k] = turned;
        }
    for (int k = SUMS - 1; k >= 0; k--)
        total = total * turn + (re[k] + I * im[k]);
    return total;
}

double complex *fid_spectrum(const Acquisition *scan, const double complex *fid, ptrdiff_t first,
                             double decay, ptrdiff_t size)
{
    double complex *spectrum = g_new0(double complex, size);
    double weight = exp(-decay * (double)first), step = exp(-decay);
    for (ptrdiff_t j = first, at = first % size; j < scan->points && weight > 1e-12; j++) {
        spectrum[at] += weight * fid[j];
        weight *= step;
        at = at + 1 < size ? at + 1 : 0;
    }
    fourier_forward(scan->fourier, spectrum, size);
    return spectrum;
}

double complex *fid_mean(double complex *const *fids, ptrdiff_t count, ptrdiff_t n)
{
    double complex *mean = g_new0(double complex, n);
    double share = 1 / (double)count;
    for (ptrdiff_t f = 0; f < count; f++)
        for (ptrdiff_t j = 0; j < n; j++)
            mean[j] += share * fids[f][j];
    return mean;
}

ptrdiff_t fid_acquired(const double complex *fid, ptrdiff_t n)
{
    while (n > 1 && fid[n - 1] == 0)
        n--;
    return n;
}

/* Lines that outlast the start of the FID fill few points of the spectrum of the rest, so its
 * median power is that of the noise: ln 2 times the mean. */
double fid_noise(const Acquisition *scan, const double complex *fid)
{
    enum { MOST = 4096 };
    ptrdiff_t end = fid_acquired(fid, scan->points);
    ptrdiff_t count = MIN(MOST, fourier_length(end * 3 / 4 + 1) / 2);
    g_autofree double complex *tail = g_new(double complex, count);
    g_autofree double *powers = g_new(double, count);
    double gain = 0;
    for (ptrdiff_t j = 0; j < count; j++) {
        double place = ((double)j + 0.5) / (double)count, window = place * (1 - place);
        tail[j] = window * fid[end - count + j];
        gain += window * window;
    }
    fourier_forward(scan->fourier, tail, count);
    for (ptrdiff_t j = 0; j < count; j++)
        powers[j] = squared_magnitude(tail[j]);
    return gsl_stats_median(powers, 1, count) / (G_LN2 * gain);
}
