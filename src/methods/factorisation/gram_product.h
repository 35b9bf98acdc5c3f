/* Products of the training spectra's Gram matrix G, or of its parts G+ and G-, with a padded
 * n by k factor. */
#pragma once

#include "linalg/panels.h"
#include "methods/method.h"

/** G itself, or where spectra far outnumber points, the spectra: X'(XF) is then cheaper. */
typedef struct {
    bool through_spectra;
    Panels panels;
    Block mixtures; /* one panel's rows of XF */
    Pace pace;
} GramProduct;

MUST_USE bool gram_product_init(Workspace *space, GramProduct *g, const Training *train, int k,
                                Error *err);
MUST_USE bool gram_product(GramProduct *g, Block factor, Block product, Error *err);
/** Rough seconds to set up and to run `products` products. */
double gram_product_cost(double points, double samples, double k, double products);

/** G+ and G-, with the spectra reordered by falling count of negative inner products. That gathers
 * G- in a corner, which is kept as strips of rows, each only as long as it needs to be. */
typedef struct {
    int *order;              /* the spectrum in each place */
    ptrdiff_t negative_rows; /* G- is zero beyond them */
    GArray *strips;          /* Block */
    GramProduct rest;        /* G+; through the spectra it is G, and G- is added */
} GramParts;

MUST_USE bool gram_parts_init(Workspace *space, GramParts *g, const Training *train, int k,
                              Error *err);
/** Writes only the first negative_rows of `negative`; the others must be zero. */
MUST_USE bool gram_parts_product(GramParts *g, Block factor, Block positive, Block negative,
                                 Error *err);
void gram_parts_free(GramParts *g);
