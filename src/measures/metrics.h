/* How well predictions match labels. A negative label leaves a spectrum out. */
#pragma once

#include "core/matrix.h"

/** Standard deviations either side of the mean that hold 95% of a normal distribution. */
#define NORMAL_95 1.959963984540054

/** NaN where a class is absent; the interval also where either side has under two patients. */
typedef struct {
    double accuracy, auc, auc_low, auc_high;
} ClassMetrics;

typedef struct {
    int count, class_count;
    const int *labels, *predicted;
    const int *patients; /* codes from 0, below `count` */
    View log_odds;       /* classes by spectra */
} Predictions;

/** One minus the mean recall of the classes present; NaN if none is. */
double metrics_ber(const int *labels, const int *predicted, int count, int class_count);

/** Each class against the rest. The AUC ranks each patient's mean log-odds, and its 95% interval
 * is DeLong's; a patient with spectra of several classes is one cluster (Obuchowski 1997). */
void metrics_by_class(const Predictions *predictions, ClassMetrics *metrics);
