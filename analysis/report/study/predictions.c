#include "analysis/report/study/predictions.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>

int class_position(const SavedProblem *problem, int class)
{
    for (int c = 0; c < problem->class_count; c++)
        if (problem->classes[c] == class)
            return c;
    return -1;
}

int typical_repeat(const StudyReport *study, const SavedProblem *problem)
{
    g_autofree double *errors = g_new(double, study->saved->repeats + 1);
    g_autofree double *sorted = g_new(double, study->saved->repeats + 1);
    size_t count = 0;
    variable_slice(study->saved->pooled_ber,
                   PLACE(problem->index, problem->method, problem->count, 0), ALONG_REPEAT,
                   study->saved->repeats, errors);
    for (int r = 0; r < study->saved->repeats; r++)
        if (!isnan(errors[r]))
            sorted[count++] = errors[r];
    gsl_sort(sorted, 1, count);
    for (int r = 0; count && r < study->saved->repeats; r++)
        if (errors[r] == sorted[(count - 1) / 2])
            return r;
    return 0;
}

double *prediction_shares(const StudyReport *study, const SavedProblem *problem)
{
    const Variable *predicted = study->saved->predicted;
    const Variable *errors = study->saved->pooled_ber;
    Place best = PLACE(problem->index, problem->method, problem->count);
    gsize size = (gsize)study->report->samples * problem->class_count;
    double *shares = g_new0(double, size + 1), repeats = 0;
    for (int r = 0; r < study->saved->repeats; r++) {
        best.index[ALONG_REPEAT] = r;
        if (isnan(variable_number(errors, best)))
            continue;
        repeats++;
        for (int i = 0; i < study->report->samples; i++) {
            best.index[ALONG_REPEAT + 1] = i;
            int c = class_position(problem, variable_index(predicted, best));
            if (c >= 0)
                shares[(ptrdiff_t)i * problem->class_count + c]++;
        }
    }
    for (gsize i = 0; i < size; i++)
        shares[i] /= repeats;
    return shares;
}

/* The other classes are summed, since 1 - p loses every digit when p is near 1. */
static double log_odds(const double *posteriors, const SavedProblem *problem, int class)
{
    double others = 0;
    for (int c = 0; c < problem->class_count; c++)
        others += problem->classes[c] == class ? 0 : posteriors[problem->classes[c]];
    return log(fmax(posteriors[class], DBL_MIN)) - log(fmax(others, DBL_MIN));
}

int patient_scores(const StudyReport *study, const SavedProblem *problem, int repeat, int class,
                   Scored *cases)
{
    const Report *report = study->report;
    const Variable *posterior = study->saved->posterior;
    g_autofree double *posteriors = g_new(double, report->classes);
    g_autofree Total *totals = g_new0(Total, report->samples + 1);
    int count = 0;
    for (int c = 0; c < problem->class_count; c++) {
        int truth = problem->classes[c];
        for (int i = 0; i < report->samples; i++) {
            if (problem->truth[i] != truth)
                continue;
            Total *total = &totals[patient_of(&report->patients, i)];
            variable_slice(posterior,
                           PLACE(problem->index, problem->method, problem->count, repeat, i, 0),
                           ALONG_REPEAT + 2, report->classes, posteriors);
            *total = (Total){total->sum + log_odds(posteriors, problem, class), total->count + 1};
        }
        for (Total *total = totals; total < totals + report->samples; total++) {
            if (total->count)
                cases[count++] = (Scored){total->sum / (double)total->count, truth == class};
            *total = (Total){0};
        }
    }
    return count;
}
