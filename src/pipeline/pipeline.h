/* The stages between a spectrum and its class: the steps, one method and the LDA. Studies,
 * explorations and saved models all go through it. */
#pragma once

#include "pipeline/spectrum_set.h"
#include "pipeline/variants.h"
#include "steps/steps.h"

enum { STAGE_METHOD = STEP_COUNT, STAGE_LDA, STAGE_COUNT };

typedef struct {
    const Stage *stages[STAGE_COUNT]; /* NULL where one is off */
    Fit fits[STAGE_COUNT];
    int *gram_members; /* the training spectra, if projections use the set's Gram matrix */
    int gram_count;
    bool gram_only; /* the fit saw no spectra */
} Pipeline;

/** Nothing is learnt yet, and there is no LDA. Without a method it has the steps of a SIGNED one.
 * Borrows the settings. */
Pipeline pipeline_of(const Settings *settings, const Method *method);
void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipeline, pipeline_free)

/** Whether its fits would use the set's Gram matrix: no step may still change the spectra.
 * The sign rule changes none if it found no negative value, which is known once it is fitted. */
bool pipeline_shares_gram(const Pipeline *pipeline, const SpectrumSet *set);

/** Fits one stage other than the method. */
MUST_USE bool pipeline_fit_stage(Pipeline *pipeline, int stage, const Training *train, Error *err);
/** Fetches the subset, and fits and applies the steps that the set still lacks, up to `end`. */
MUST_USE bool pipeline_learn_steps(Pipeline *pipeline, const SpectrumSet *set, int end,
                                   Subset *training, Error *err);
/** Applies the fitted steps from `first` up to `end`. */
MUST_USE bool pipeline_treat(const Pipeline *pipeline, int first, int end, Subset *subset,
                             Error *err);
/** The first k sources on the cohort's own axis; empty if the method has none. */
MUST_USE bool pipeline_sources(const Pipeline *pipeline, int k, Matrix *sources, Error *err);

/** Whether the error is one fit's own, and need not end the run. */
static inline bool error_is_failed_fit(const Error *err)
{
    return err->code != ERROR_STOPPED && err->code != ERROR_SYSTEM;
}

/** Configurations that one fit serves, and how to make it. */
typedef struct {
    const Configuration *configurations; /* in ascending counts */
    int total;
    SpectrumSet *set;
    int class_count;
    Rng rng;
    int iterations;     /* if positive, replaces the variant's */
    bool needs_sources; /* even where the Gram matrix would do for features */
    bool lends_spectra; /* the set outlives the pipeline, which then need not copy its spectra */
    const Distribution *distribution; /* optional */
    const Monitor *monitor;
    Fit *made; /* optional: the method's fit, which is then taken and not made again */
} Request;

/** Every member of the set under one configuration. */
typedef struct {
    Matrix values; /* a column per member */
    bool borrowed; /* from the set, or from a larger count */
    double diagnostics[DIAGNOSTIC_COUNT];
    char *failure; /* why there are no values */
} Features;

typedef struct {
    Pipeline pipeline;
    Features *features; /* per configuration */
    int total;
    /* In a rotated set: the features at the largest count, and the labels of the members over which
     * they are uncorrelated. */
    View widest;
    int *fitted;
} Decomposition;

/** Learns from the members that `labels` marks (all, if it is NULL), and projects every member. A
 * count that cannot be fitted fails only itself; false means that the run must end. */
MUST_USE bool decompose(const Request *request, const int *labels, Decomposition *decomposition,
                        Error *err);
void decomposition_free(Decomposition *decomposition);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decomposition, decomposition_free)

/** Only the method's fits, to the members that `labels` marks; see method_fit. */
MUST_USE bool pipeline_fit_together(const Request *request, const int *labels,
                                    const FitOrder *orders, int order_count, Error *err);

/** Refuses `negatives: raw` where a method would meet a negative value that it cannot take. Then
 * tells what the sign rule does to the study_cohort, and for which of the Variants. */
MUST_USE bool pipeline_check_signs(const Settings *settings, const Cohort *cohort,
                                   const GArray *variants, const Monitor *monitor, Error *err);
