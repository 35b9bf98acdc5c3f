#include "support/unit.h"

#include <string.h>

#include "import/bin.h"
#include "support/stepping.h"

/* Borrows the values. The ids are s0, s1 and so on. */
static Cohort *borrowing(const double *values, ptrdiff_t points, ptrdiff_t count,
                         const double *axis)
{
    Cohort *cohort = cohort_new();
    cohort->intensity = (View){values, points, count, points};
    cohort_set_axis(cohort, axis);
    for (int j = 0; j < count; j++) {
        g_autofree char *id = g_strdup_printf("s%d", j);
        cohort_add_label(cohort, LABEL_ID, id);
    }
    return cohort;
}

static Settings *settings_of(const char *job)
{
    Error err = {0};
    Settings *settings = settings_new();
    assert_ok(settings_parse(settings, job, strlen(job), "job.yaml", &err));
    return settings;
}

static void assert_values(const double *actual, const double *expected, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < count; i++)
        assert_near(actual[i], expected[i], 1e-14 * fabs(expected[i]));
}

UNIT_TEST(any_scale_gives_the_same_unit_spectrum)
{
    static const double scales[] = {0x1p-1060, 1e-300, 1e-160, 1, 1e160, 2.5e307};
    Error err = {0};
    g_autoptr(Settings) settings = settings_of("{methods: pca, baseline: 2}");
    for (size_t s = 0; s < G_N_ELEMENTS(scales); s++) {
        double values[] = {3, 3, 6, 3, 3, 3, 7, 3, 3};
        for (int i = 0; i < 9; i++)
            values[i] *= scales[s];
        g_autoptr(Cohort) cohort = borrowing(values, 9, 1, NULL);
        assert_ok(preprocess_cohort(cohort, settings, &err));
        assert_values(cohort->intensity.data, (double[]){0, 0, .6, 0, 0, 0, .8, 0, 0}, 9);
        assert_true(values[0] == 3 * scales[s]);
    }
}

UNIT_TEST(empty_and_flat_spectra_are_left_out_and_named)
{
    Error err = {0};
    double values[3][40] = {0};
    for (int i = 0; i < 40; i++)
        values[1][i] = 0.1;
    values[2][5] = 2;
    g_autoptr(Settings) settings = settings_of("{methods: pca, baseline: 6}");
    g_autoptr(Cohort) cohort = borrowing((double *)values, 40, 3, NULL);
    assert_ok(preprocess_cohort(cohort, settings, &err));
    assert_int_equal(cohort_size(cohort), 1);
    assert_string_equal(cohort_label(cohort, LABEL_ID, 0), "s2");
    assert_near(cohort->intensity.data[5], 1, 0);
    assert_string_equal(g_array_index(cohort->notes, Note, 0).detail, "s0 and s1");
}

UNIT_TEST(each_ion_mode_has_its_own_baseline_and_length)
{
    Error err = {0};
    const double values[] = {1, 4, 1, 50, 90, 50, /* */ 0, 0, 0, 0, 5, 0};
    g_autoptr(Settings) settings = settings_of("{methods: pca, baseline: 1}");
    g_autoptr(Cohort) cohort = borrowing(values, 6, 2, NULL);
    axis_set_ion_modes(&cohort->axis, 0, 3);
    assert_ok(preprocess_cohort(cohort, settings, &err));
    assert_values(cohort->intensity.data, (double[]){0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0}, 12);
}

UNIT_TEST(bins_are_half_open_even_where_an_edge_is_no_exact_double)
{
    Error err = {0};
    g_autoptr(Settings) settings = settings_of("{bin-width: 0.1, range: 100..2000}");
    Bins bins;
    assert_ok(bins_cover(settings, 0, 0, &bins, &err));
    assert_int_equal(bins.count, 19000);
    g_autofree double *sums = g_new0(double, bins.count);
    for (int tenths = 999; tenths <= 20000; tenths++)
        bins_add(&bins, (double[]){tenths / 10.0}, (double[]){tenths}, 1, sums);
    for (int i = 0; i < bins.count; i++)
        assert_near(sums[i], 1000 + i, 0);
}

UNIT_TEST(bins_of_different_files_line_up_and_binning_again_changes_nothing)
{
    Error err = {0};
    g_autoptr(Settings) settings = settings_of("bin-width: 0.3");
    g_autoptr(Cohort) a = borrowing((double[]){1, 2, 4}, 3, 1, (double[]){1.25, 0.7, 0.61});
    g_autoptr(Cohort) b = borrowing((double[]){1, 2}, 2, 1, (double[]){-0.1, 1.0});
    assert_ok(bin_cohort(a, settings, &err) && bin_cohort(a, settings, &err)
              && bin_cohort(b, settings, &err));
    assert_int_equal(a->intensity.rows, 3);
    assert_values(a->intensity.data, (double[]){6, 0, 1}, 3);
    assert_values(a->axis.values, (double[]){.75, 1.05, 1.35}, 3);
    assert_memory_equal(a->axis.values, b->axis.values + 3, 2 * sizeof(double));
}

UNIT_TEST(bins_too_fine_for_the_cohort_are_refused_before_they_are_allocated)
{
    static const double values[2 * 300];
    Error err = {0};
    g_autoptr(Settings) settings = settings_of("bin-width: 1e-7");
    g_autoptr(Cohort) cohort = borrowing(values, 2, 300, (double[]){0, 0.9});
    assert_false(bin_cohort(cohort, settings, &err));
    assert_non_null(strstr(err.message, "pass the limit"));
}

UNIT_TEST(ion_modes_are_binned_apart_and_can_be_chosen)
{
    Error err = {0};
    g_autoptr(Settings) settings = settings_of("{bin-width: 2, range: 0..3, polarity: positive}");
    g_autoptr(Cohort) cohort =
        borrowing((double[]){1, 2, 4, 8, 16}, 5, 1, (double[]){0, 1, 1, 2.9, 3});
    axis_set_ion_modes(&cohort->axis, 0, 2);
    assert_ok(bin_cohort(cohort, settings, &err));
    assert_values(cohort->intensity.data, (double[]){3, 0, 4, 8}, 4);
    assert_ok(bin_select_polarity(cohort, settings, &err));
    assert_int_equal(cohort->intensity.rows, 2);
    assert_values(cohort->intensity.data, (double[]){4, 8}, 2);
    assert_values(cohort->axis.values, (double[]){1, 2.5}, 2);
}

static void harmonise(const char *job, Training train, const int *sites, Matrix *cases)
{
    Error err = {0};
    g_autoptr(Settings) settings = settings_of(job);
    g_auto(Fit) fit = {0};
    assert_ok(step_run(&step_harmonise, settings, &train, sites, cases, &fit, &err));
}

UNIT_TEST(centring_moves_known_sites_and_leaves_unseen_and_lone_ones)
{
    View training = {(double[]){1, 3, 11, 13, 100}, 1, 5, 1};
    Matrix cases = {(double[]){14, 20, 30, 40}, 1, 4, 1};
    harmonise("harmonise: centre-mean",
              (Training){training, .sites = (int[]){0, 0, 1, 1, 3}, .site_count = 4},
              (int[]){1, 2, 3, -1}, &cases);
    assert_values(cases.data, (double[]){9, 20, 30, 40}, 4);
}

/* With one varying point the priors have no spread, so nothing is shrunk: each site gets the grand
 * mean, 7, and the pooled deviation, the root of (2 + 8) / 4. */
UNIT_TEST(combat_copes_with_constant_points_and_priors_without_spread)
{
    const int sites[] = {0, 0, 1, 1};
    Matrix spectra = {(double[]){1, .1, 3, .1, 10, 5, 14, 6}, 2, 4, 2};
    harmonise("harmonise: combat", (Training){view_of(&spectra), .sites = sites, .site_count = 2},
              sites, &spectra);
    double gap = sqrt(2.5 / 2);
    assert_values(spectra.data, (double[]){7 - gap, .1, 7 + gap, .1, 7 - gap, 5, 7 + gap, 6}, 8);
}

UNIT_TEST(a_single_site_is_left_alone)
{
    const int sites[] = {0, 0, 0};
    Matrix spectra = {(double[]){1, 2, 4}, 1, 3, 1};
    harmonise("harmonise: combat", (Training){view_of(&spectra), .sites = sites, .site_count = 1},
              sites, &spectra);
    assert_values(spectra.data, (double[]){1, 2, 4}, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_scale_gives_the_same_unit_spectrum),
        cmocka_unit_test(empty_and_flat_spectra_are_left_out_and_named),
        cmocka_unit_test(each_ion_mode_has_its_own_baseline_and_length),
        cmocka_unit_test(bins_are_half_open_even_where_an_edge_is_no_exact_double),
        cmocka_unit_test(bins_of_different_files_line_up_and_binning_again_changes_nothing),
        cmocka_unit_test(bins_too_fine_for_the_cohort_are_refused_before_they_are_allocated),
        cmocka_unit_test(ion_modes_are_binned_apart_and_can_be_chosen),
        cmocka_unit_test(centring_moves_known_sites_and_leaves_unseen_and_lone_ones),
        cmocka_unit_test(combat_copes_with_constant_points_and_priors_without_spread),
        cmocka_unit_test(a_single_site_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
