/* All that is learnt between preprocessed spectra and features: harmonisation, the sign rule and
 * the method. Studies, exploration and saved models share it. */
#pragma once

#include "core/cohort.h"
#include "pipeline/variants.h"
#include "steps/harmonise.h"
#include "steps/sign_rule.h"

/** Some columns of a preprocessed cohort, and what is known about every column. */
typedef struct {
    View spectra;
    View gram;            /* optional: the inner products of all of `spectra` */
    const int *gram_rows; /* per column: its row, if `gram` covers only some columns */
    const int *labels;    /* per column; read for training members of SUPERVISED methods only */
    int class_count;
    const int *sites; /* per column: the centre or batch to harmonise by; -1 if unknown */
    int site_count;
    const int *members; /* the columns meant; NULL for all */
    int count;
} Selection;

typedef struct {
    const Method *method;
    Harmoniser harmoniser;
    SignRule sign;
    Fit fit;
    int *gram_members; /* the training rows of Selection.gram, if projections use it */
    int gram_count;
    bool gram_only; /* the fit saw no spectra */
} Pipeline;

typedef struct {
    const Settings *settings;
    const Variant *variant;
    int sources;
    Rng rng;
    bool needs_sources;               /* even where the Gram matrix would do for features */
    bool lends_spectra;               /* they outlive the pipeline, which then need not copy them */
    const Distribution *distribution; /* optional */
    const Monitor *monitor;
} PipelineRequest;

/** The label that `harmonise` goes by, LABEL_CENTRE or LABEL_BATCH; LABEL_COUNT without
 * harmonisation. Refuses a cohort that lacks the label. */
MUST_USE bool pipeline_site_label(const Settings *settings, const Cohort *cohort, Label *label,
                                  Error *err);

/** Whether a fit would use Selection.gram: nothing learnt may have changed the spectra. */
bool pipeline_can_share_gram(const Settings *settings, const Method *method);

/** Learns from the members of `training` alone. If it has a `gram`, the pipeline may serve only
 * selections of the same spectra; without one it stands alone. */
MUST_USE bool pipeline_fit(const PipelineRequest *request, const Selection *training,
                           Pipeline *pipeline, Error *err);

/** The members' features at each count, one column per member. A count below the fitted one needs
 * a method that is NESTED_IN_K. The caller frees each of the `count_total` matrices. */
MUST_USE bool pipeline_features(const Pipeline *pipeline, const Selection *cases, const int *counts,
                                int count_total, Matrix *features, Error *err);

/** The first k sources on the cohort's own axis; empty if the method has none. */
MUST_USE bool pipeline_sources(const Pipeline *pipeline, int k, Matrix *sources, Error *err);

void pipeline_free(Pipeline *pipeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pipeline, pipeline_free)
