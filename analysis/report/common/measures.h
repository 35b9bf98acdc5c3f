/* The ROC curve. */
#pragma once

#include "analysis/results/labels.h"

/** A patient's evidence for one class, and whether it is the true one. */
typedef struct {
    double score;
    bool positive;
} Scored;

/** Sorts `cases` and writes their ROC curve, of at most count + 1 points. Returns its length. */
int roc_curve(Scored *cases, int count, double *false_share, double *true_share);
