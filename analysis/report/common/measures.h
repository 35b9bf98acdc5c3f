/* The descriptive numbers that the report derives from saved results. Tests are not among them. */
#pragma once

#include "analysis/results/reader.h"

/** Samples sorted into groups by a label: sample i is in group of[i]. */
typedef struct {
    int count;
    const char **names;
    int *of, *sizes;
} Groups;

/** Groups in natural order, "2" before "10". Without `labels` there are none, and `of` is -1. */
Groups groups_from(const Variable *labels, int samples);
void groups_free(Groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_free)

/** The indices of `names`, in the same natural order. The caller frees them. */
int *natural_indices(const Variable *names);

/** The patients among the samples whose `member` is `which`, or is any but -1 if `which` is -1.
 * Without patients, each sample is one. */
int count_patients(const Groups *patients, const int *member, int which, int samples);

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
