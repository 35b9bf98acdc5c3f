/* Predictions binned by how sure they are, to see whether they are as often right as they say. */
#pragma once

#include "analysis/results/saved_study.h"

enum { RELIABILITY_BINS = 8 };
/** The upper ends of the bins of the predicted class's posterior. */
extern const double reliability_edges[RELIABILITY_BINS];

/** `weight` follows the priors, for which the posteriors hold; `spectra` is a plain count. */
typedef struct {
    double spectra, weight, posterior, right;
} ReliabilityBin;

/** The bin of one spectrum's posteriors. `highest` receives the largest of them. */
int reliability_bin(const double *posteriors, int classes, double *highest);
/** Adds the selected predictions of every complete repeat, and returns how many those are. */
int reliability_add(const SavedStudy *study, const Members *members, bool equal_priors,
                    ReliabilityBin *bins);
