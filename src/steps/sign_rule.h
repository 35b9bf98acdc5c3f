/* How negative intensities reach a method that needs non-negative spectra. */
#pragma once

#include "core/matrix.h"

typedef struct {
    int rule;          /* NEGATIVES_*; NEGATIVES_RAW changes nothing */
    double shift;      /* NEGATIVES_SHIFT: the pedestal */
    int *split_points; /* NEGATIVES_SPLIT: the points that get a second row */
    int split_count;
    double changed_share; /* of the training values */
} SignRule;

void sign_rule_learn(int rule, View training, SignRule *sign);
/** Replaces `spectra`; splitting adds split_count rows. */
MUST_USE bool sign_rule_apply(const SignRule *sign, Matrix *spectra, Error *err);
/** Sources on the original axis: top minus bottom where they were split. */
MUST_USE bool sign_rule_display(const SignRule *sign, View sources, Matrix *shown, Error *err);
/** The rule, what it does and to what share of the values; NULL if it changes none. */
char *sign_rule_describe(const SignRule *sign);
void sign_rule_free(SignRule *sign);
