#include "support/unit.h"

#include <gsl/gsl_statistics_double.h>

#include "classify/calibration.h"
#include "core/rng.h"
#include "settings/settings.h"

enum { CASES = 20000, CLASSES = 3 };

static double scores[CASES][CLASSES];
static int labels[CASES], patients[CASES];

static Calibration fit_first(int count, int priors)
{
    for (int j = 0; j < count; j++)
        patients[j] = j;
    return calibration_fit((View){scores[0], CLASSES, count, CLASSES}, labels, patients, priors);
}

static double posterior(Calibration calibration, const double *raw, int class)
{
    double own[CLASSES] = {raw[0], raw[1], raw[2]};
    Matrix one = {own, CLASSES, 1, CLASSES};

    scores_to_log_odds(&one, DIGITS_OF_LIBRARY);
    log_odds_to_posteriors(&one, calibration);
    return own[class];
}

/* Labels are drawn by Gumbel's trick from the posteriors that `truth` gives. */
static void draw_cases(Calibration truth, double spread)
{
    Rng rng = rng_named(1, "calibration");

    for (int j = 0; j < CASES; j++) {
        double noisy[CLASSES];

        for (int c = 0; c < CLASSES; c++)
            scores[j][c] = spread * rng_normal(&rng);
        for (int c = 0; c < CLASSES; c++) {
            double gap = gsl_stats_max(scores[j], 1, CLASSES) - scores[j][c];

            noisy[c] =
                -truth.linear * gap - truth.logarithmic * log1p(gap) - log(-log(rng_uniform(&rng)));
        }
        labels[j] = (int)gsl_stats_max_index(noisy, 1, CLASSES);
    }
}

static void the_posteriors_that_drew_the_labels_are_recovered(void **state)
{
    (void)state;
    const struct {
        Calibration truth;
        double spread;
    } cases[] = {{{1, 0, 0}, 2},
                 {{0.01, 0, 0}, 300},
                 {{0, 1.2, 0}, 30},
                 {{2000, 0, 0}, 0.001},
                 {{0.2, 1, 0}, 4}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        draw_cases(cases[i].truth, cases[i].spread);
        Calibration found = fit_first(CASES, PRIORS_OBSERVED);

        for (int j = 0; j < 100; j++)
            assert_true(
                fabs(posterior(found, scores[j], 0) - posterior(cases[i].truth, scores[j], 0))
                < 0.025);
    }
}

static void scores_that_mislead_become_chance_and_keep_their_winner(void **state)
{
    (void)state;
    draw_cases((Calibration){-1, 0, 0}, 2);
    Calibration found = fit_first(300, PRIORS_EQUAL);

    for (int j = 0; j < 300; j++) {
        int winner = (int)gsl_stats_max_index(scores[j], 1, CLASSES);
        double p = posterior(found, scores[j], winner);

        assert_true(p < 0.34 && p > posterior(found, scores[j], (winner + 1) % CLASSES));
    }
}

static void eighteen_cases_without_an_error_give_nineteen_in_twenty(void **state)
{
    (void)state;
    for (int j = 0; j < 19; j++) {
        labels[j] = j < 18 ? j % CLASSES : -1;
        for (int c = 0; c < CLASSES; c++)
            scores[j][c] = c == j % CLASSES ? 500 : 0;
    }
    Calibration found = fit_first(19, PRIORS_EQUAL);
    double usual = posterior(found, scores[0], 0),
           outlier = posterior(found, (double[]){1e9, 0, 0}, 0);

    assert_near(usual, 0.95, 1e-3);
    assert_near(outlier, 0.95, 1e-3);
    assert_true(outlier > usual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_posteriors_that_drew_the_labels_are_recovered),
        cmocka_unit_test(scores_that_mislead_become_chance_and_keep_their_winner),
        cmocka_unit_test(eighteen_cases_without_an_error_give_nineteen_in_twenty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
