/* Products of the training spectra's Gram matrix G, or of its parts G+ and G-, with a padded
 * n by k factor. */
#pragma once

#include "linalg/panels.h"
#include "methods/method.h"

/** G itself, or where spectra far outnumber points, the spectra: X'(XF) is then cheaper. */
typedef struct {
    bool through_spectra;
    Panels panels;
    Matrix mixtures; /* one panel's rows of XF */
    Pace pace;
} GramProduct;

MUST_USE bool gram_product_init(GramProduct *g, const Training *train, int k, Error *err);
MUST_USE bool gram_product(GramProduct *g, const Matrix *factor, Matrix *product, Error *err);
void gram_product_free(GramProduct *g);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GramProduct, gram_product_free)
/** Rough seconds to set up and to run `products` products. */
double gram_product_cost(double points, double samples, double k, double products);

/** G+ and G-, with the spectra reordered by falling count of negative inner products. That gathers
 * G- in a corner, which is kept as strips of rows, each only as long as it needs to be. */
typedef struct {
    int *order;              /* the spectrum in each place */
    ptrdiff_t negative_rows; /* G- is zero beyond them */
    GArray *strips;          /* Matrix */
    GramProduct rest;        /* G+; through the spectra it is G, and G- is added */
} GramParts;

MUST_USE bool gram_parts_init(GramParts *g, const Training *train, int k, Error *err);
/** Writes only the first negative_rows of `negative`; the others must be zero. */
MUST_USE bool gram_parts_product(GramParts *g, const Matrix *factor, Matrix *positive,
                                 Matrix *negative, Error *err);
void gram_parts_free(GramParts *g);
