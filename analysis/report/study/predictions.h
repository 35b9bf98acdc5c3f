/* Summaries of the held-out predictions of nested selection. */
#pragma once

#include "analysis/report/study/study.h"

/** The position of a class among the problem's; -1 if it is not one of them. */
int class_position(const SavedProblem *problem, int class);
/** The first repeat whose BER is nearest the mean, of those in which no fit failed. */
int typical_repeat(const StudyReport *study, const SavedProblem *problem);
/** How often each sample got each class, as shares of the repeats: samples by the problem's
 * classes, row-major. The caller frees it. */
double *prediction_shares(const StudyReport *study, const SavedProblem *problem);
/** Fills `cases` with each patient's mean log-odds of `class`, once for each class that the
 * patient has, as the AUC does. Returns how many there are, at most one per spectrum. */
int patient_scores(const StudyReport *study, const SavedProblem *problem, int repeat, int class,
                   Scored *cases);
