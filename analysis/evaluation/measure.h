/* From a model's predictions to the counts, sums and estimates of an evaluation. */
#pragma once

#include "analysis/evaluation/evaluation.h"

/** Some spectra of classes that the model has. */
typedef struct {
    int count;
    const int *cases; /* which spectra; the arrays below run over all */
    const int *truth, *predicted, *patients;
    const double *posteriors, *novelty;
} ScoredCases;

/** Fills what the evaluation says of one site. */
void evaluation_measure_site(const Evaluation *evaluation, int site, const ScoredCases *scored);
/** Fills what it says of all the spectra together. */
void evaluation_measure_all(const Evaluation *evaluation, const ScoredCases *scored,
                            bool equal_priors);
