/* One task at work: decomposing some of a problem's spectra, and classifying with the result.
 * Label arrays run over the problem, with -1 for the spectra that take no part. */
#pragma once

#include "classify/lda.h"
#include "study/outcome.h"
#include "study/tasks.h"

typedef struct {
    const Study *study;
    const StudyTask *task;
    const Design *design;
    Variant variant;
    const Monitor *monitor;
    int size, class_count;
    int *train, *test;
    Outcome *outcomes; /* one per count */
} Trial;

/** A fit, and every spectrum of the problem projected at each of the task's counts. */
typedef struct {
    Pipeline pipeline;
    Matrix *features;
    int count_total;
} Decomposition;

/** Fits to the spectra that `labels` marks. */
MUST_USE bool trial_decompose(const Trial *trial, const int *labels, Decomposition *decomposition,
                              Error *err);
void decomposition_free(Decomposition *decomposition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decomposition, decomposition_free)

/** Trains an LDA on the spectra that `labels` marks, and scores and predicts all. */
MUST_USE bool trial_classify(const Trial *trial, View features, const int *labels, Lda *lda,
                             Matrix *scores, int *predicted, Error *err);

/** The errors on `test` as a part of the BER of `everyone`, all the labels. */
double trial_error_share(const Trial *trial, const int *everyone, const int *test,
                         const int *predicted);

/* Each adds its numbers to the trial's outcomes. `outer` is reused unless it saw labels. */
MUST_USE bool trial_inner_validation(const Trial *trial, const Decomposition *outer, Error *err);
MUST_USE bool trial_permutations(const Trial *trial, const Decomposition *outer, Error *err);
