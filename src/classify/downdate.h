/* Many LDAs for the price of one decomposition. Features that are uncorrelated over the spectra
 * that they were fitted to have a diagonal scatter D there. The within-class scatter of any subset
 * is then D - VV', where V holds the spectra left out and the weighted class means. */
#pragma once

#include "classify/lda.h"

typedef struct {
    Matrix diagonal, removed; /* D and V */
    Matrix removed_squares;   /* the diagonal of VV' */
    Matrix removed_products; /* minus the lower triangle of its rows' inner products, once needed */
    Matrix means, centre;    /* as in ClassScatter and Lda */
    double *priors;
    int count, classes_present;
} Downdate;

/** For the spectra that `labels` marks, among those that `fitted` marks. */
MUST_USE bool downdate_init(View features, const int *fitted, const int *labels, LdaOptions options,
                            Downdate *downdate, Error *err);
/** What lda_fit gives on the first k features, up to rounding. Returns false where lda_fit must be
 * asked: for Ledoit and Wolf's shrinkage, or a covariance that is nearly singular. */
bool downdate_lda(Downdate *downdate, ptrdiff_t k, LdaOptions options, Lda *lda);
void downdate_free(Downdate *downdate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Downdate, downdate_free)
