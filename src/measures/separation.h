/* How far the similarities of spectra, or of their embeddings, show class and batch. */
#pragma once

#include "core/matrix.h"

typedef enum { MEASURE_COSINE, MEASURE_CORRELATION } SimilarityMeasure;

/** Scales each column in place, so that inner products are similarities. Zero stays zero. */
void similarity_prepare(Matrix *vectors, SimilarityMeasure measure);

/** Codes from 0, one per spectrum. A negative class or batch leaves the spectrum out. */
typedef struct {
    int count;
    const int *classes, *batches; /* either may be NULL */
    const int *patients;          /* NULL: every spectrum is its own */
    const int *folds;             /* optional: only spectra of one fold are compared */
    int permutations;             /* 0 skips the p-values */
    int seed;
} SeparationLabels;

typedef struct {
    double auc;        /* how well similarity ranks pairs that share the label first; 0.5 is none */
    double difference; /* of mean similarities */
    double p;
    const char *reason; /* why all three are NaN; else NULL */
} Separation;

typedef struct {
    Separation of_class, of_batch;
} Separations;

/** What ranks embeddings: class separation, less any batch separation above 0.5. */
double separation_score(double of_class, double of_batch);

/** The pairs and permutations, which serve any number of embeddings, from any thread. */
typedef struct SeparationDesign SeparationDesign;

/** Beyond this many spectra, a design takes a fixed sample of the pairs. */
enum { SEPARATION_ALL_PAIRS_MOST = 1024 };

/** Borrows nothing. */
SeparationDesign *separation_design_new(const SeparationLabels *labels);
void separation_design_free(SeparationDesign *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeparationDesign, separation_design_free)

/** `vectors` has one column per spectrum, at any scale. */
MUST_USE bool separation_measure(const SeparationDesign *design, View vectors,
                                 SimilarityMeasure measure, Separations *found, Error *err);
/** The same from the similarities of all pairs, where those are at hand. */
MUST_USE bool separation_of_matrix(const SeparationDesign *design, View similarity,
                                   Separations *found, Error *err);
