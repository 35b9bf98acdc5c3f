/* Figures of a classifier's predictions, for a study and for an evaluation. */
#pragma once

#include "analysis/page/page.h"

/** `counts` are true classes by predicted classes. */
Figure *confusion_plot(const double *counts, PlotAxis classes, int decimals, double width);

/** The share of right predictions against their mean posterior, in `count` bins. */
Figure *reliability_plot(const double *posteriors, const Estimate *right, int count, double width);
