#include "classify/posteriors.h"

#include <math.h>

/* Past the ceiling a score falls by this much for each factor of e, only to keep the order. */
static const double CEILING_SLOPE = 1e-3;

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

/* One case. The logarithm of a posterior is its class's score, up to a constant. */
static void calibrate_case(Calibration calibration, double *values, ptrdiff_t classes)
{
    double best = -INFINITY, total = 0;
    for (ptrdiff_t c = 0; c < classes; c++) {
        values[c] = MIN(values[c], 0) - log1p(exp(-fabs(values[c])));
        best = MAX(values[c], best);
    }
    for (ptrdiff_t c = 0; c < classes; c++) {
        double gap = best - values[c];
        if (gap > 0 && isfinite(gap)) {
            gap = calibration.linear * gap + calibration.logarithmic * log1p(gap);
            if (calibration.ceiling > 0 && gap > calibration.ceiling)
                gap = calibration.ceiling + CEILING_SLOPE * log1p(gap - calibration.ceiling);
        }
        total += values[c] = gap == 0 ? 1 : exp(-gap);
    }
    for (ptrdiff_t c = 0; c < classes; c++)
        values[c] /= total;
}

void log_odds_to_posteriors(Matrix *log_odds, Calibration calibration)
{
    bool calibrated = calibration.linear != 1 || calibration.logarithmic != 0;
    for (ptrdiff_t j = 0; j < log_odds->cols; j++) {
        double *values = matrix_column(log_odds, j);
        if (calibrated)
            calibrate_case(calibration, values, log_odds->rows);
        for (ptrdiff_t c = 0; !calibrated && c < log_odds->rows; c++)
            values[c] = 1 / (1 + exp(-values[c]));
    }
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
