#include "analysis/report/study/predictions.h"

int class_position(const SavedProblem *problem, int class)
{
    for (int c = 0; c < problem->class_count; c++)
        if (problem->classes[c] == class)
            return c;
    return -1;
}

int typical_repeat(const StudyReport *study, const SavedProblem *problem)
{
    const SavedStudy *saved = study->saved;
    double mean = STATISTIC(saved, "selected_ber", problem->index), nearest = INFINITY;
    g_autofree int *predicted = g_new(int, saved->samples);
    int typical = 0;
    for (int r = 0; r < saved->repeats; r++) {
        for (int i = 0; i < saved->samples; i++)
            predicted[i] =
                selected_classes(saved, problem->index)[(ptrdiff_t)r * saved->samples + i];
        double gap = fabs(
            metrics_ber(problem->held_out.truth, predicted, saved->samples, saved->classes) - mean);
        if (selected_posteriors(saved, &problem->held_out, r) && gap < nearest - BER_TIE) {
            nearest = gap;
            typical = r;
        }
    }
    return typical;
}

double *prediction_shares(const StudyReport *study, const SavedProblem *problem)
{
    const SavedStudy *saved = study->saved;
    gsize size = (gsize)saved->samples * problem->class_count;
    double *shares = g_new0(double, size + 1), repeats = 0;
    for (ptrdiff_t r = 0; r < saved->repeats; r++) {
        const int16_t *predicted = selected_classes(saved, problem->index) + r * saved->samples;
        if (!members_all_predicted(&problem->held_out, predicted))
            continue;
        repeats++;
        for (ptrdiff_t i = 0; i < saved->samples; i++) {
            int c = class_position(problem, predicted[i]);
            if (c >= 0)
                shares[i * problem->class_count + c]++;
        }
    }
    for (gsize i = 0; i < size; i++)
        shares[i] /= repeats;
    return shares;
}

int patient_scores(const StudyReport *study, const SavedProblem *problem, int repeat, int class,
                   Scored *cases)
{
    const Report *report = study->report;
    const double *posteriors = selected_posteriors(study->saved, &problem->held_out, repeat);
    g_autofree Total *totals = g_new0(Total, report->samples + 1);
    int count = 0;
    for (int c = 0; posteriors && c < problem->class_count; c++) {
        int truth = problem->classes[c];
        for (int i = 0; i < report->samples; i++) {
            if (problem->held_out.truth[i] != truth)
                continue;
            Total *total = &totals[patient_of(&report->patients, i)];
            *total = (Total){total->sum
                                 + posterior_log_odds(posteriors + (ptrdiff_t)i * report->classes,
                                                      report->classes, class),
                             total->count + 1};
        }
        for (Total *total = totals; total < totals + report->samples; total++) {
            if (total->count)
                cases[count++] = (Scored){total->sum / (double)total->count, truth == class};
            *total = (Total){0};
        }
    }
    return count;
}
