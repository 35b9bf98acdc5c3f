#include "classify/lda.h"
#include "core/rng.h"
#include "measures/metrics.h"
#include "settings/settings.h"
#include "support/unit.h"

static const int two_threes[] = {0, 0, 0, 1, 1, 1};
/* Means 2 and 6, variance 1: at 4.25 the log-odds are 4 * 0.25, as R's MASS also finds. */
static const double HAND_POSTERIOR = 0.7310585786;

static double second_posterior(View train, const int *labels, const double *point, Lda *lda)
{
    Error err;
    g_auto(Matrix) scores = {0};
    assert_ok(
        lda_fit(train, labels, (LdaOptions){2, PRIORS_EQUAL, SHRINKAGE_NONE, 0, 0}, lda, &err));
    assert_ok(lda_scores(lda, (View){point, train.rows, 1, train.rows}, &scores, &err));
    scores_to_log_odds(&scores, DIGITS_OF_LIBRARY);
    log_odds_to_posteriors(&scores, CALIBRATION_NONE);
    return scores.data[1];
}

UNIT_TEST(collinear_features_act_as_one)
{
    const double x[] = {1, 9, 2, 8, 3, 7, 5, 5, 6, 4, 7, 3};
    g_auto(Lda) lda = {0};
    assert_near(second_posterior((View){x, 2, 6, 2}, two_threes, (double[]){4.25, 5.75}, &lda),
                HAND_POSTERIOR, 1e-10);
    assert_int_equal(lda.rank, 1);
    assert_int_equal(lda.floored, 0);
}

UNIT_TEST(units_do_not_matter)
{
    const double x[] = {1e-5, 2e-5, 3e-5, 5e-5, 6e-5, 7e-5};
    g_auto(Lda) lda = {0};
    assert_near(second_posterior((View){x, 1, 6, 1}, two_threes, (double[]){4.25e-5}, &lda),
                HAND_POSTERIOR, 1e-10);
}

UNIT_TEST(classes_without_variance_get_a_recorded_floor)
{
    const double x[] = {0.1, 0.1, 0.1, 0.7, 0.7, 0.7};
    g_auto(Lda) lda = {0};
    assert_near(second_posterior((View){x, 1, 6, 1}, two_threes, (double[]){0.5}, &lda), 1, 1e-12);
    assert_int_equal(lda.rank, 0);
    assert_int_equal(lda.floored, 1);
}

UNIT_TEST(unlabelled_columns_teach_nothing)
{
    const double x[] = {1, 1e9, 2, 3, NAN, 5, 6, 7};
    const int labels[] = {0, -1, 0, 0, -1, 1, 1, 1};
    g_auto(Lda) lda = {0};
    assert_near(second_posterior((View){x, 1, 8, 1}, labels, (double[]){4.25}, &lda),
                HAND_POSTERIOR, 1e-10);
}

UNIT_TEST(shrinkage_keeps_a_peak_that_only_one_class_has)
{
    enum { FEATURES = 30, CASES = 20 };
    Error err;
    Rng rng = {1};
    double x[CASES][FEATURES];
    int labels[CASES];
    for (int j = 0; j < CASES; j++) {
        labels[j] = j % 2;
        for (int i = 0; i < FEATURES; i++)
            x[j][i] = 1e-3 * (i ? rng_normal(&rng) : labels[j] * (10 + rng_normal(&rng)));
    }
    g_auto(Lda) lda = {0};
    g_auto(Matrix) scores = {0};
    View all = {*x, FEATURES, CASES, FEATURES};
    assert_ok(lda_fit(view_columns(all, 0, CASES / 2), labels,
                      (LdaOptions){2, PRIORS_EQUAL, SHRINKAGE_AUTO, 0, 0}, &lda, &err));
    assert_ok(lda_scores(&lda, all, &scores, &err));
    g_autofree int *winners = scores_winners(view_of(&scores));
    for (int j = CASES / 2; j < CASES; j++)
        assert_int_equal(winners[j], labels[j]);
}

UNIT_TEST(log_odds_stay_finite_far_from_the_boundary)
{
    double scores[] = {-5000, 0, -5000 + log(3)};
    scores_to_log_odds(&(Matrix){scores, 3, 1, 3}, DIGITS_OF_LIBRARY);
    assert_near(scores[0], -5000, 1e-9);
    assert_near(scores[1], 5000 - log(4), 1e-9);
}

UNIT_TEST(ber_leaves_out_a_class_that_the_fold_lacks)
{
    assert_near(metrics_ber((int[]){0, 0, 1, 1}, (int[]){0, 0, 1, 2}, 4, 3), 0.25, 0);
}

UNIT_TEST(auc_counts_ties_as_half_and_has_delongs_interval)
{
    /* Positives 2, 3, 5 against negatives 1, 2, 4: placements (3, 4, 6) / 6 and (6, 5, 2) / 6. */
    const double log_odds[] = {0, 2, 0, 3, 0, 5, 0, 1, 0, 2, 0, 4};
    const int labels[] = {1, 1, 1, 0, 0, 0}, patients[] = {0, 1, 2, 3, 4, 5};
    ClassMetrics metrics[2];
    g_autoptr(Units) units = units_new(labels, patients, 6, 2);
    metrics_by_class(units, labels, (View){log_odds, 2, 6, 2}, metrics);
    assert_near(metrics[1].auc, 13 / 18.0, 1e-15);
    assert_near(metrics[1].auc_low, 13 / 18.0 - 1.959964 * sqrt((7 + 13) / 108.0 / 3), 1e-7);
    assert_near(metrics[1].auc_high, 1, 0);
}

UNIT_TEST(one_patient_on_a_side_leaves_the_interval_undefined)
{
    const double log_odds[] = {0, 2, 0, 3, 0, 1, 0, 4};
    const int labels[] = {1, 1, 0, 0}, patients[] = {0, 0, 1, 2};
    ClassMetrics metrics[2];
    g_autoptr(Units) units = units_new(labels, patients, 4, 2);
    metrics_by_class(units, labels, (View){log_odds, 2, 4, 2}, metrics);
    assert_near(metrics[1].auc, 0.5, 0);
    assert_true(isnan(metrics[1].auc_low));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collinear_features_act_as_one),
        cmocka_unit_test(units_do_not_matter),
        cmocka_unit_test(classes_without_variance_get_a_recorded_floor),
        cmocka_unit_test(unlabelled_columns_teach_nothing),
        cmocka_unit_test(shrinkage_keeps_a_peak_that_only_one_class_has),
        cmocka_unit_test(log_odds_stay_finite_far_from_the_boundary),
        cmocka_unit_test(ber_leaves_out_a_class_that_the_fold_lacks),
        cmocka_unit_test(auc_counts_ties_as_half_and_has_delongs_interval),
        cmocka_unit_test(one_patient_on_a_side_leaves_the_interval_undefined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
