#include "classify/calibration.h"

#include <math.h>

#include "settings/settings.h"

enum { MOST_STEPS = 60 };

/* Newton's method stops when a step promises to lower the mean loss by less than this. */
static const double LEAST_GAIN = 1e-7;
/* The logarithmic term keeps this share of its starting value, so that classes never tie. */
static const double LEAST_SHARE = 1e-3;

static void gaps_free(Gaps *gaps)
{
    g_free(gaps->terms);
    g_free(gaps->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gaps, gaps_free)

static bool is_scored(View scores, const int *labels, ptrdiff_t j)
{
    double sum = 0;

    for (ptrdiff_t c = 0; labels[j] >= 0 && c < scores.rows; c++)
        sum += view_column(scores, j)[c];
    return labels[j] >= 0 && isfinite(sum);
}

/* A share of each case counts for its strongest wrong class, as in Platt (1999). Without it, a
 * cohort that shows no error would give posteriors of exactly 1. */
static Gaps gaps_of(View scores, const int *labels, const int *patients, int priors,
                    ptrdiff_t *patient_count)
{
    Gaps gaps = {.rivals = scores.rows - 1,
                 .terms = g_new(double, 2 * (scores.rows - 1) * (scores.cols + MATRIX_ALIGN)),
                 .weights = g_new(double, scores.cols)};
    g_autofree int *cases = g_new(int, scores.cols), *sizes = g_new0(int, scores.rows);
    g_autofree bool *seen = g_new0(bool, scores.cols);
    double classes = 0;

    for (int j = 0; j < scores.cols; j++)
        if (is_scored(scores, labels, j)) {
            cases[gaps.count++] = j;
            classes += sizes[labels[j]]++ == 0;
            *patient_count += !seen[patients[j]];
            seen[patients[j]] = true;
        }
    for (ptrdiff_t j = 0; j < gaps.count; j++)
        gaps.weights[j] =
            1 / (priors == PRIORS_EQUAL ? classes * sizes[labels[cases[j]]] : (double)gaps.count);
    DISPATCH(gaps_fill)(scores, labels, cases, 1 / ((double)*patient_count + 2), &gaps);
    return gaps;
}

/* Newton's step within the bounds: the free one, or the best with one coefficient at its least.
 * Returns the gain that it promises. */
static double newton_step(const Loss *loss, const double *least, double *step)
{
    const double *g = loss->slope, *h = loss->curvature;
    double room[2] = {least[0] - loss->at[0], least[1] - loss->at[1]}, cross = loss->cross;
    double determinant = h[0] * h[1] - cross * cross, most = 0;
    const double steps[][2] = {
        {(cross * g[1] - h[1] * g[0]) / determinant, (cross * g[0] - h[0] * g[1]) / determinant},
        {room[0], fmax(room[1], -(g[1] + cross * room[0]) / h[1])},
        {fmax(room[0], -(g[0] + cross * room[1]) / h[0]), room[1]}};

    for (size_t s = 0; s < G_N_ELEMENTS(steps); s++) {
        double a = steps[s][0], b = steps[s][1];
        double gain = -a * (g[0] + a * h[0] / 2) - b * (g[1] + b * h[1] / 2) - a * b * cross;

        if (a >= room[0] && b >= room[1] && isfinite(gain) && gain > most) {
            most = gain;
            step[0] = a;
            step[1] = b;
        }
    }
    return most;
}

Calibration calibration_fit(View scores, const int *labels, const int *patients, int priors)
{
    ptrdiff_t patient_count = 0;
    g_auto(Gaps) gaps = gaps_of(scores, labels, patients, priors, &patient_count);

    if (!(gaps.logarithms > 0))
        return CALIBRATION_NONE;
    double start = 2 * (double)(gaps.count * gaps.rivals) / gaps.logarithms, step[2] = {0};
    const double least[2] = {0, LEAST_SHARE * start};
    Loss loss = DISPATCH(gaps_loss)(&gaps, 0, start);
    double length = 1;

    for (int s = 0; s < MOST_STEPS && newton_step(&loss, least, step) > LEAST_GAIN; s++) {
        Loss next = DISPATCH(gaps_loss)(&gaps, loss.at[0] + length * step[0],
                                        loss.at[1] + length * step[1]);
        bool lower = next.value < loss.value;

        loss = lower ? next : loss;
        length = lower ? 1 : length / 4;
    }
    /* n patients cannot show that a posterior above (n + 1) / (n + 2) holds: Laplace's rule. The
     * curve would pass that where a configuration is picked for its luck on these very scores. */
    return (Calibration){loss.at[0], loss.at[1], log((double)((patient_count + 1) * gaps.rivals))};
}
