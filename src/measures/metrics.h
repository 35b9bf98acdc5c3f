/* How well predictions match labels. A negative label leaves a spectrum out. */
#pragma once

#include "core/matrix.h"

/** Standard deviations either side of the mean that hold 95% of a normal distribution. */
#define NORMAL_95 1.959963984540054

/** NaN where a class is absent; the interval also where either side has under two patients. */
typedef struct {
    double accuracy, auc, auc_low, auc_high;
} ClassMetrics;

/** The spectra that share a patient and a class are ranked as one unit. */
typedef struct Units Units;

/** `patients` are codes from 0, below `count`. The labels must last as long as the units. */
Units *units_new(const int *labels, const int *patients, int count, int class_count);
void units_free(Units *units);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Units, units_free)

/** One minus the mean recall of the classes present; NaN if none is. */
double metrics_ber(const int *labels, const int *predicted, int count, int class_count);

/** Each class against the rest. The AUC ranks each patient's mean log-odds, and its 95% interval
 * is DeLong's; a patient with spectra of several classes is one cluster (Obuchowski 1997).
 * `log_odds` are classes by spectra. */
void metrics_by_class(const Units *units, const int *predicted, View log_odds,
                      ClassMetrics *metrics);
