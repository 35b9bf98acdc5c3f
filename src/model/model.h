/* A frozen model: everything between a raw spectrum and its class. It holds no ids. */
#pragma once

#include "classify/lda.h"
#include "import/align.h"
#include "measures/novelty.h"
#include "model/fingerprints.h"
#include "pipeline/pipeline.h"

/** Novelty is measured before this step, so that it does not depend on the method. */
enum { NOVELTY_STEP = STEP_AT_negatives };

/** What a case is shown beside. Empty without classes, and in a model of format 1. */
typedef struct {
    Matrix means;   /* points by classes; NaN for a class of too few patients */
    Matrix between; /* as in Lda */
    Matrix places;  /* per class on the LDA plane: mean x and y, then covariances xx, xy and yy */
} ClassSummary;

typedef struct spectrial_model {
    Settings *settings;
    Cohort *frame;       /* the axis and the inputs' hashes, with no spectra or labels */
    Dataset *provenance; /* the attributes of the run that fitted it */
    GArray *variants;    /* just one */
    Pipeline pipeline;
    int training_count, feature_count;
    GPtrArray *classes; /* names; empty without an LDA */
    Calibration calibration;
    Label site_label; /* LABEL_COUNT without harmonisation */
    GPtrArray *sites;
    Novelty novelty;
    double novelty_threshold; /* NaN if there was no patient to hold out */
    Fingerprints fingerprints;
    ClassSummary summary;
    struct {
        double ber, low, high;
    } expected; /* the selected BER of the study that chose the model, or NaN */
} Model;

static inline const Variant *model_variant(const Model *model)
{
    return &g_array_index(model->variants, Variant, 0);
}

Model *model_new(void);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/** Reads new files as the training files were read. */
Cohort *model_read(const Model *model, const Settings *settings, const Monitor *monitor,
                   Error *err);
/** Puts cases that are already in memory onto the model's axis, as model_read would. */
Cohort *model_reshape(const Model *model, const Cohort *cases, Error *err);
/** How many sources a spectrum is a mixture of; 0 if the method does not mix. */
int model_mixes(const Model *model);
char *model_describe(const Model *model);

/** Fits to a study_cohort. With a `distribution`, every rank makes the call. */
Model *model_fit(const Settings *settings, const Cohort *cohort, const Distribution *distribution,
                 const Monitor *monitor, Error *err);

/** `cases` are raw and on the model's axis. `threads` is as in threads_run. */
MUST_USE bool model_apply(const Model *model, const Cohort *cases, int threads,
                          const spectrial_predictions *into, Error *err);

/** For each of such `cases`: whether the model was trained on it, and its fingerprint. */
MUST_USE bool model_recognise(const Model *model, const Cohort *cases, int threads, bool *trained,
                              uint64_t *fingerprints, Error *err);
/** Case j's centre or batch among those that the model harmonises, or -1. */
int model_find_site(const Model *model, const Cohort *cases, int j);
/** The class that a label names, or that it was merged into; -1 if the model has none such. */
int model_find_class(const Model *model, const char *label);

/** The `content_sha256` of its file, for the caller to free. */
char *model_hash(const Model *model, Error *err);
MUST_USE bool model_save(const Model *model, const char *path, Error *err);
Model *model_load(const char *path, Error *err);
