/* The orders in which similarity matrices show the spectra, and the matrices themselves. */
#pragma once

#include "core/cohort.h"
#include "measures/separation.h"

enum { MOST_ORDERS = 2 };

typedef struct {
    int count;                 /* by acquisition; then by class, if there are classes */
    Label labels[MOST_ORDERS]; /* what each sorts by; LABEL_ID keeps the order of the input */
    int *samples[MOST_ORDERS];
    int block, rows; /* spectra in each row of a matrix but the last; rows */
} Orders;

Orders orders_new(const Cohort *cohort, int most_rows);
void orders_free(Orders *orders);

/** Appends each order's matrix of mean similarities, rows by rows, as floats. */
MUST_USE bool orders_append_similarity(const Orders *orders, View vectors,
                                       SimilarityMeasure measure, GByteArray *out, Error *err);
/** The same from the similarities of all pairs. */
void orders_append_matrix(const Orders *orders, View similarity, GByteArray *out);
