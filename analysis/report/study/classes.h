/* Figures of a problem's predictions. `classes` names the problem's classes. */
#pragma once

#include "analysis/report/study/study.h"

void confusion_figure(const StudyReport *study, const SavedProblem *problem, PlotAxis classes,
                      double width);
void roc_figure(const StudyReport *study, const SavedProblem *problem, double width);
void calibration_figure(const StudyReport *study, const SavedProblem *problem, double width);
void plane_figure(const StudyReport *study, const SavedProblem *problem, PlotAxis classes,
                  double width);
