/* Each kernel beside its definition, on a count of cases that fills no vector. */
#include "support/unit.h"

#include "classify/posteriors.h"
#include "core/rng.h"
#include "core/sort.h"

enum { CASES = 203, CLASSES = 5 };

static double scores[CASES][CLASSES];

/* Spreads run from 0.001 to 100. The first case has a tie for first place. */
static void draw_scores(void)
{
    Rng rng = rng_named(1, "posteriors");

    for (int j = 0; j < CASES; j++)
        for (int c = 0; c < CLASSES; c++)
            scores[j][c] = pow(10, j % 6 - 3) * rng_normal(&rng);
    scores[0][1] = scores[0][3] = 1;
}

static double best_of(int j)
{
    double best = -INFINITY;

    for (int c = 0; c < CLASSES; c++)
        best = fmax(best, scores[j][c]);
    return best;
}

static Matrix copy_of_scores(void)
{
    Error err;
    Matrix copy = {0};

    assert_ok(matrix_copy((View){scores[0], CLASSES, CASES, CLASSES}, &copy, &err));
    return copy;
}

UNIT_TEST(the_winner_is_the_first_of_the_highest)
{
    draw_scores();
    g_autofree int *winners = scores_winners((View){scores[0], CLASSES, CASES, CLASSES});

    assert_int_equal(winners[0], 1);
    for (int j = 0; j < CASES; j++)
        assert_true(scores[j][winners[j]] == best_of(j));
}

UNIT_TEST(log_odds_set_each_class_against_the_rest)
{
    draw_scores();
    for (LastDigits digits = DIGITS_OF_VECTORS; digits <= DIGITS_OF_LIBRARY; digits++) {
        g_auto(Matrix) found = copy_of_scores();

        scores_to_log_odds(&found, digits);
        for (int j = 0; j < CASES; j++)
            for (int c = 0; c < CLASSES; c++) {
                double rest = 0;

                for (int other = 0; other < CLASSES; other++)
                    rest += other == c ? 0 : exp(scores[j][other]);
                double expected = scores[j][c] - log(rest);

                assert_near(matrix_column(&found, j)[c], expected, 1e-14 * (1 + fabs(expected)));
            }
    }
}

UNIT_TEST(calibrated_posteriors_follow_their_formula)
{
    const Calibration calibration = {0.3, 1.5, 6};

    draw_scores();
    scores[1][2] = -INFINITY; /* a class that training lacked */
    g_auto(Matrix) found = copy_of_scores();

    scores_to_log_odds(&found, DIGITS_OF_LIBRARY);
    log_odds_to_posteriors(&found, calibration);
    for (int j = 0; j < CASES; j++) {
        double odds[CLASSES], total = 0;

        for (int c = 0; c < CLASSES; c++) {
            double gap = best_of(j) - scores[j][c];

            gap = 0.3 * gap + 1.5 * log1p(gap);
            total += odds[c] = exp(gap > 6 ? -6 - 1e-3 * log1p(gap - 6) : -gap);
        }
        for (int c = 0; c < CLASSES; c++)
            assert_near(matrix_column(&found, j)[c], odds[c] / total, 1e-14);
    }
}

UNIT_TEST(the_brier_score_weighs_classes_alike)
{
    /* Posteriors (1/4, 3/4): class 0 is 9/8 away twice, and class 1 is 1/8 away. */
    const double own[] = {0, log(3), 0, log(3), 0, log(3), 50, 0};

    assert_near(scores_balanced_brier((View){own, 2, 4, 2}, (int[]){0, 1, 0, -1}), 5.0 / 8, 1e-15);
}

UNIT_TEST(counting_below_holds_for_ties_outliers_and_infinities)
{
    Rng rng = rng_named(2, "below");

    for (int trial = 0; trial < 200; trial++) {
        double values[CASES], sorted[CASES];
        int size = 1 + rng_below(&rng, CASES);

        for (int i = 0; i < CASES; i++)
            values[i] = trial % 2 ? rng_normal(&rng) : rng_below(&rng, 1 + trial % 7);
        values[0] = (double[]){values[0], 1e300, -INFINITY, INFINITY, values[1]}[trial % 5];
        memcpy(sorted, values, sizeof sorted);
        sort_reals(sorted, size);
        g_autofree int *below = count_below(sorted, size, values, CASES);

        for (int i = 0; i < CASES; i++) {
            int expected = 0;

            for (int s = 0; s < size; s++)
                expected += sorted[s] < values[i];
            assert_int_equal(below[i], expected);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_winner_is_the_first_of_the_highest),
        cmocka_unit_test(log_odds_set_each_class_against_the_rest),
        cmocka_unit_test(calibrated_posteriors_follow_their_formula),
        cmocka_unit_test(the_brier_score_weighs_classes_alike),
        cmocka_unit_test(counting_below_holds_for_ties_outliers_and_infinities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
