#include "classify/posteriors.h"

#include <math.h>

int *scores_winners(View scores)
{
    int *winners = g_new(int, scores.cols);
    DISPATCH(winners_find)(scores, winners);
    return winners;
}

void scores_to_log_odds(Matrix *scores, LastDigits digits)
{
    DISPATCH(log_odds_replace)(scores, digits);
}

void log_odds_to_posteriors(Matrix *log_odds, Calibration calibration)
{
    if (calibration.linear != 1 || calibration.logarithmic != 0) {
        DISPATCH(posteriors_calibrate)(log_odds, calibration);
        return;
    }
    for (ptrdiff_t j = 0; j < log_odds->cols; j++)
        for (ptrdiff_t c = 0; c < log_odds->rows; c++)
            matrix_column(log_odds, j)[c] = 1 / (1 + exp(-matrix_column(log_odds, j)[c]));
}

double scores_balanced_brier(View scores, const int *labels)
{
    g_autofree double *sums = g_new0(double, scores.rows), *sizes = g_new0(double, scores.rows);
    g_autofree double *distances = g_new(double, scores.cols);
    DISPATCH(brier_each)(scores, labels, distances);
    for (ptrdiff_t j = 0; j < scores.cols; j++)
        if (labels[j] >= 0) {
            sums[labels[j]] += distances[j];
            sizes[labels[j]]++;
        }
    double sum = 0, present = 0;
    for (ptrdiff_t c = 0; c < scores.rows; c++) {
        present += sizes[c] > 0;
        sum += sizes[c] > 0 ? sums[c] / sizes[c] : 0;
    }
    return sum / present;
}
