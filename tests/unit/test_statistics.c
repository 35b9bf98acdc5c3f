/* Expected values are R's, SciPy's, or those that Ungan et al. (2025) print. */
#include "support/unit.h"

#include "analysis/stats/group_tests.h"
#include "core/rng.h"
#include "core/sort.h"

#define VALUES(...) ((double[]){__VA_ARGS__})
#define SAMPLE(...) ((Sample){VALUES(__VA_ARGS__), G_N_ELEMENTS(VALUES(__VA_ARGS__))})
#define MOMENTS(...) moments_of(VALUES(__VA_ARGS__), G_N_ELEMENTS(VALUES(__VA_ARGS__)))

/** Four groups of `size`, with unit variance within and this F. */
static Anova anova_with(double f, ptrdiff_t size)
{
    double offset = sqrt(3 * f / (4 * (double)size));
    Moments groups[4];

    for (int g = 0; g < 4; g++)
        groups[g] = (Moments){size, g % 2 ? offset : -offset, 1, (double)size - 1, 1};
    return anova(groups, 4);
}

UNIT_TEST(anova_gives_the_papers_p_values)
{
    assert_near(anova_with(1.25, 6).p, 0.318183, 1e-6);
    assert_near(anova_with(2.71, 6).p, 0.0723986, 1e-7);
    assert_near(anova_with(8.79, 6).p, 0.000642512, 1e-9);
    assert_near(anova_with(20, 5).p, 1.16138e-05, 1e-10);
    assert_near(anova_with(3.08, 5).p, 0.0573785, 1e-7);
    assert_near(anova_with(8.79, 6).eta2, 0.5687, 1e-4);
}

UNIT_TEST(studentised_range_gives_the_papers_and_scipys_p_values)
{
    g_autoptr(RangeTables) tables = range_tables_new();

    assert_near(studentised_range_tail(tables, 4, 20, 1.9498), 0.5264, 5e-5);
    assert_near(studentised_range_tail(tables, 4, 20, 5.4422), 0.0051, 5e-5);
    assert_near(studentised_range_tail(tables, 4, 20, 6.3410), 0.0012, 5e-5);
    assert_near(studentised_range_tail(tables, 4, 16, 3.8898), 0.0617, 5e-5);
    assert_near(studentised_range_tail(tables, 4, 20, 3.958), 0.0500212111, 1e-9);
    assert_near(studentised_range_tail(tables, 3, 10, 3.5), 0.0771033108, 1e-9);
    assert_near(studentised_range_tail(tables, 5, 120, 5), 0.0051572890, 1e-9);
    assert_near(studentised_range_tail(tables, 2, 2, 6), 0.0513167019, 1e-9);
    assert_near(studentised_range_tail(tables, 17, 1, 0), 1, 1e-10);
}

UNIT_TEST(tukey_on_two_groups_is_the_t_test_however_small_its_p)
{
    g_autoptr(RangeTables) tables = range_tables_new();
    const double sizes[] = {2, 3, 10, 100, 10000}, gaps[] = {1e-3, 1, 5, 30, 1e4, 1e9};

    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(gaps); j++) {
            Moments groups[] = {
                {(ptrdiff_t)sizes[i], 0, 1, sizes[i] - 1, 1},
                {(ptrdiff_t)sizes[i], gaps[j] / sqrt(sizes[i]), 1, sizes[i] - 1, 1}};
            Anova fit = anova(groups, 2);

            assert_near(tukey_kramer(&fit, groups[0], groups[1], tables).p, fit.p,
                        1e-8 * fit.p + 1e-300);
        }
}

/* GSL aborts on a fault unless its handler is off, which a library may not rely on. */
UNIT_TEST(extreme_statistics_give_a_probability)
{
    for (int digits = -30; digits <= 280; digits += 2)
        for (ptrdiff_t size = 2; size < 1000000000; size *= 3) {
            double p = anova_with(pow(10, digits / (digits < 40 ? 8.0 : 1)), size).p;

            assert_true(p >= 0 && p <= 1);
        }
}

UNIT_TEST(tukey_kramer_allows_for_unequal_sizes)
{
    g_autoptr(RangeTables) tables = range_tables_new();
    Moments groups[] = {MOMENTS(1, 2, 3), MOMENTS(2, 3, 4, 5), MOMENTS(9, 10, 11, 12, 13)};
    Anova fit = anova(groups, 3);
    Tukey near = tukey_kramer(&fit, groups[1], groups[0], tables);
    Tukey far = tukey_kramer(&fit, groups[2], groups[0], tables);

    assert_near(fit.f, 52.213235, 1e-6);
    assert_near(fit.p, 1.116545e-5, 1e-11);
    assert_near(near.low, -1.430744, 1e-6);
    assert_near(near.high, 4.430744, 1e-6);
    assert_near(near.p, 0.3674706, 1e-7);
    assert_near(far.low, 6.197673, 1e-6);
    assert_near(far.p, 2.347e-5, 1e-8);
    assert_near(tukey_kramer(&fit, groups[2], groups[1], tables).p, 5.148e-5, 1e-8);
}

UNIT_TEST(rounding_residue_is_not_variance)
{
    g_autoptr(RangeTables) tables = range_tables_new();
    Group groups[] = {{.sample = SAMPLE(0.1, 0.1, 0.3 - 0.2)},
                      {.sample = SAMPLE(0.2, 0.2, 0.2)},
                      {.sample = SAMPLE(0.1, 0.1, 0.1)}};
    g_auto(GroupTests) tests = group_tests(groups, 3, tables);

    assert_int_equal(tests.anova.reason, NO_VARIANCE_WITHIN);
    assert_true(isnan(tests.anova.f) && isnan(tests.anova.p));
    assert_int_equal(groups[0].shapiro.reason, NO_VARIANCE);
    assert_int_equal(tests.pairs[0].tukey.reason, NO_VARIANCE_WITHIN);
    assert_int_equal(tests.pairs[0].cohen.reason, NO_VARIANCE_WITHIN);
    assert_near(tests.pairs[0].difference, -0.1, 1e-15);
    assert_int_equal(tests.pairs[1].wilcoxon.reason, NO_DIFFERENCES);
    assert_near(tests.pairs[1].wilcoxon.p, 1, 0);
    assert_near(tests.pairs[1].mann_whitney.p, 1, 0);
}

UNIT_TEST(mann_whitney_counts_ties_exactly)
{
    RankTest test = mann_whitney(SAMPLE(1, 2, 2, 3), SAMPLE(2, 3, 4, 4, 5));

    assert_near(test.statistic, 2.5, 0);
    assert_near(test.p, 14.0 / 126, 1e-15);
    assert_near(test.least_p, 2.0 / 126, 1e-15);
    assert_near(mann_whitney(SAMPLE(2, 3, 4, 4, 5), SAMPLE(1, 2, 2, 3)).p, 14.0 / 126, 1e-15);
}

UNIT_TEST(wilcoxon_drops_zeros_and_counts_ties_exactly)
{
    ptrdiff_t pairs;
    RankTest test =
        wilcoxon(SAMPLE(0, 1, 1, 2, 2, -1, 3, 4), SAMPLE(0, 0, 0, 0, 0, 0, 0, 0), &pairs);

    assert_int_equal(pairs, 7);
    assert_near(test.statistic, 26, 0);
    assert_near(test.p, 0.0625, 0);
}

UNIT_TEST(rank_tests_give_the_papers_p_values)
{
    Sample others = SAMPLE(10, 20, 30, 40), zeros = SAMPLE(0, 0, 0, 0);
    ptrdiff_t pairs;

    assert_near(mann_whitney(SAMPLE(1, 2, 3, 25), others).p, 0.1143, 5e-5);
    assert_near(mann_whitney(SAMPLE(1, 2, 3, 35), others).p, 0.2000, 5e-5);
    assert_near(mann_whitney(SAMPLE(1, 2, 3, 45), others).p, 0.3429, 5e-5);
    assert_near(mann_whitney(SAMPLE(1, 2, 25, 45), others).p, 0.6857, 5e-5);
    assert_near(wilcoxon(SAMPLE(-1, -2, -3, -4), zeros, &pairs).p, 0.125, 0);
    assert_near(wilcoxon(SAMPLE(1, -2, -3, -4), zeros, &pairs).p, 0.25, 0);
    assert_near(wilcoxon(SAMPLE(-1, 2, -3, -4), zeros, &pairs).p, 0.375, 0);
    assert_near(wilcoxon(SAMPLE(-1, 2, -3, -4), zeros, &pairs).least_p, 0.125, 0);
}

UNIT_TEST(holm_steps_down_and_ignores_undefined_tests)
{
    double p[] = {0.04, NAN, 0.01, 0.6, 0.03};

    holm_adjust(p, 5);
    assert_near(p[2], 0.04, 1e-15);
    assert_near(p[4], 0.09, 1e-15);
    assert_near(p[0], 0.09, 1e-15);
    assert_near(p[3], 0.6, 1e-15);
    assert_true(isnan(p[1]));
}

UNIT_TEST(corrected_t_widens_the_variance_by_the_test_share)
{
    /* Mean 0.2 and variance 0.01; on two degrees of freedom p = 1 - t / sqrt(2 + t^2). */
    CorrectedT test = corrected_t(VALUES(0.1, 0.2, 0.3), 3, 2.0 / 3);

    assert_near(test.t, 2, 1e-12);
    assert_near(test.p, 1 - 2 / sqrt(6), 1e-12);
    assert_near(test.high, 0.2 + 0.4302652730, 1e-9);
    assert_int_equal(corrected_t(VALUES(0, 1e-17), 2, 1).reason, NO_DIFFERENCES);
    assert_int_equal(corrected_t(VALUES(0.1, 0.1), 2, 1).reason, CONSTANT_DIFFERENCE);
}

UNIT_TEST(keys_sort_stably_at_every_size)
{
    Rng rng = rng_named(1, "keys");
    uint64_t keys[1024];

    for (int count = 0; count <= 1024; count += 64)
        for (int bits = 3; bits <= 54; bits += 17) {
            uint64_t sum = 0;

            for (int i = 0; i < count; i++)
                sum += keys[i] = rng_next(&rng) >> (64 - bits) << 10 | (uint64_t)i;
            sort_keys(keys, count, 10);
            for (int i = 0; i < count; i++) {
                assert_true(i == 0 || keys[i - 1] < keys[i]);
                sum -= keys[i];
            }
            assert_int_equal(sum, 0);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(anova_gives_the_papers_p_values),
        cmocka_unit_test(studentised_range_gives_the_papers_and_scipys_p_values),
        cmocka_unit_test(tukey_on_two_groups_is_the_t_test_however_small_its_p),
        cmocka_unit_test(extreme_statistics_give_a_probability),
        cmocka_unit_test(tukey_kramer_allows_for_unequal_sizes),
        cmocka_unit_test(rounding_residue_is_not_variance),
        cmocka_unit_test(mann_whitney_counts_ties_exactly),
        cmocka_unit_test(wilcoxon_drops_zeros_and_counts_ties_exactly),
        cmocka_unit_test(rank_tests_give_the_papers_p_values),
        cmocka_unit_test(holm_steps_down_and_ignores_undefined_tests),
        cmocka_unit_test(corrected_t_widens_the_variance_by_the_test_share),
        cmocka_unit_test(keys_sort_stably_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
