/* A frozen model: everything between a raw spectrum and its class. It holds no ids. */
#pragma once

#include "classify/lda.h"
#include "import/align.h"
#include "measures/novelty.h"
#include "pipeline/pipeline.h"

typedef struct spectrial_model {
    Settings *settings;
    Cohort *frame;       /* the axis and the inputs' hashes, with no spectra or labels */
    Dataset *provenance; /* the attributes of the run that fitted it */
    char *label;         /* of the method's variant */
    Pipeline pipeline;
    int training_count, feature_count;
    GPtrArray *classes; /* names; empty without an LDA */
    Lda lda;
    Label site_label; /* LABEL_COUNT without harmonisation */
    GPtrArray *sites;
    Novelty novelty;
    double novelty_threshold; /* NaN if there was no patient to hold out */
} Predictor;

Predictor *predictor_new(void);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

Axis predictor_axis(const Predictor *predictor);
/** How many sources a spectrum is a mixture of; 0 if the method does not mix. */
int predictor_mixes(const Predictor *predictor);
char *predictor_describe(const Predictor *predictor);

/** Fits to a study_cohort. With a `spread`, every rank makes the call. */
Predictor *predictor_fit(const Settings *settings, const Cohort *cohort, const Spread *spread,
                         const Monitor *monitor, Error *err);

/** `cases` are raw and on the predictor's axis. */
MUST_USE bool predictor_apply(const Predictor *predictor, const Cohort *cases,
                              const spectrial_predictions *into, Error *err);

MUST_USE bool predictor_save(const Predictor *predictor, const char *path, Error *err);
Predictor *predictor_load(const char *path, Error *err);
