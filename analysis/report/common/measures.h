/* The descriptive numbers that the report derives from saved results. Tests are not among them. */
#pragma once

#include "analysis/results/labels.h"

typedef struct {
    double sum;
    ptrdiff_t count;
} Total;

/** Adds up what is not fill over the dimensions `first` to `last`, the others being at `place`. */
Total total_over(const Variable *variable, Place place, int first, int last);
/** The mean of the same; NaN if all is fill. */
double mean_over(const Variable *variable, Place place, int first, int last);
Estimate mean_estimate_over(Interval interval, Place place, int first, int last);

/** A patient's evidence for one class, and whether it is the true one. */
typedef struct {
    double score;
    bool positive;
} Scored;

/** Sorts `cases` and writes their ROC curve, of at most count + 1 points. Returns its length. */
int roc_curve(Scored *cases, int count, double *false_share, double *true_share);
