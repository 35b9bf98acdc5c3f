/* The kinds of spectra that can be simulated. A population is the same for every seed, so cohorts
 * made with different seeds are samples of it. */
#pragma once

#include "core/rng.h"
#include "settings/settings.h"

enum { POPULATION_MAX_CLASSES = 5 };

/** One spectrum to draw. */
typedef struct {
    int diagnosis;        /* an index into SpectrumKind.classes */
    int polarity;         /* POLARITY_NEGATIVE or POLARITY_POSITIVE */
    const double *traits; /* its departures from its class, in patients' standard deviations */
    double class_effect, noise;
    Rng rng; /* for the detector's noise */
} Specimen;

typedef struct {
    const char *description;
    const char *classes[POPULATION_MAX_CLASSES + 1]; /* NULL-ended */
    int shares[POPULATION_MAX_CLASSES];              /* relative class sizes */
    int size, points, fragments, centres, batches;   /* defaults */
    int trait_count;
    int decimals; /* that are worth writing */
    bool has_polarity;
    double (*position)(int point, int points);
    void (*draw)(Specimen *specimen, int points, double *intensity);
} SpectrumKind;

extern const SpectrumKind population_brain, population_tissue;

/** Close to standard normal, and many times cheaper: the sum of four uniform numbers. */
static inline double detector_noise(Rng *rng)
{
    uint64_t bits = rng_next(rng);
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return ((double)sum - 2 * 0xffff) * (1.7320508075688772 / 0x10000);
}
