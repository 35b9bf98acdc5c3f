#include "analysis/study/reliability.h"

const double reliability_edges[RELIABILITY_BINS] = {0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1};

int reliability_bin(const double *posteriors, int classes, double *highest)
{
    int bin = 0;
    *highest = 0;
    for (int c = 0; c < classes; c++)
        *highest = posteriors[c] > *highest ? MIN(posteriors[c], 1) : *highest;
    while (bin + 1 < RELIABILITY_BINS && *highest > reliability_edges[bin])
        bin++;
    return bin;
}

int reliability_add(const SavedStudy *study, const Members *members, bool equal_priors,
                    ReliabilityBin *bins)
{
    int repeats = 0;
    for (int r = 0; r < study->repeats; r++) {
        const double *posteriors = selected_posteriors(study, members, r);
        const int16_t *predicted =
            selected_classes(study, members->problem) + (ptrdiff_t)r * study->samples;
        repeats += posteriors != NULL;
        for (int i = 0; posteriors && i < members->count; i++) {
            ptrdiff_t sample = members->samples[i];
            double highest = 0,
                   weight = equal_priors ? 1.0 / members->class_sizes[members->classes[i]] : 1;
            ReliabilityBin *bin = &bins[reliability_bin(posteriors + sample * study->classes,
                                                        study->classes, &highest)];
            bin->spectra++;
            bin->weight += weight;
            bin->posterior += weight * highest;
            bin->right += weight * (predicted[sample] == members->classes[i]);
        }
    }
    return repeats;
}
