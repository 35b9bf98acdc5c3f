/* The library as a caller meets it. */
#include <string.h>

#include "support/unit.h"

enum { SAMPLES = 12, POINTS = 16, FEATURES = 2 };

#define assert_refused(call, argument)                                                             \
    do {                                                                                           \
        Error error = {0}, *err = &error;                                                          \
        assert_false(call);                                                                        \
        assert_int_equal(error.code, ERROR_INPUT);                                                 \
        assert_non_null(strstr(error.message, argument));                                          \
        err = NULL;                                                                                \
        assert_false(call);                                                                        \
    } while (0)

static double axis[POINTS], spectra[SAMPLES][POINTS];

/* The axis is 100.25, 100.75, ... */
static int make_spectra(G_GNUC_UNUSED void **state)
{
    for (int i = 0; i < POINTS; i++) {
        axis[i] = 100.25 + 0.5 * i;
        for (int j = 0; j < SAMPLES; j++)
            spectra[j][i] = 2 + sin(i * (j + 1.0));
    }
    return 0;
}

static spectrial_model *fit_pca(const spectrial_cohort *cohort, const char *key, const char *value)
{
    Error err = {0};
    spectrial_model *model = NULL;
    spectrial_settings *settings = spectrial_settings_new();
    assert_ok(spectrial_settings_set(settings, "methods", "pca", &err));
    assert_ok(spectrial_settings_set(settings, "sources", "2", &err));
    assert_ok(!key || spectrial_settings_set(settings, key, value, &err));
    assert_ok(spectrial_model_fit(NULL, settings, cohort, NULL, &model, &err));
    spectrial_settings_free(settings);
    return model;
}

UNIT_TEST(a_null_argument_is_named_and_a_null_error_is_allowed)
{
    spectrial_settings *settings = spectrial_settings_new();
    spectrial_cohort *cohort = spectrial_cohort_wrap(*spectra, SAMPLES, POINTS, axis, NULL);
    spectrial_model *model = fit_pca(cohort, NULL, NULL), *none = NULL;

    assert_refused(spectrial_settings_load(NULL, "job.yaml", err), "`settings`");
    assert_refused(spectrial_settings_load(settings, NULL, err), "`job_path`");
    assert_refused(spectrial_settings_set(NULL, "seed", "1", err), "`settings`");
    assert_refused(spectrial_settings_set(settings, NULL, "1", err), "`key`");
    assert_refused(spectrial_settings_set(settings, "seed", NULL, err), "`value`");
    assert_refused(spectrial_settings_of_winner(NULL, NULL, err), "`folder`");
    assert_refused(spectrial_cohort_read(NULL, NULL, err), "`settings`");
    assert_refused(spectrial_cohort_read(settings, NULL, err), "spectra");
    assert_refused(spectrial_cohort_wrap(NULL, 1, 1, NULL, err), "intensities");
    assert_refused(spectrial_cohort_set_labels(NULL, "id", NULL, err), "`cohort`");
    assert_refused(spectrial_cohort_set_labels(cohort, NULL, NULL, err), "`name`");
    assert_refused(spectrial_cohort_set_labels(cohort, "id", NULL, err), "`values`");
    assert_refused(spectrial_cohort_save(NULL, NULL, "cohort.nc", err), "`cohort`");
    assert_refused(spectrial_cohort_save(cohort, NULL, NULL, err), "`path`");
    assert_refused(spectrial_run(NULL, NULL, cohort, "out", NULL, NULL, err), "`settings`");
    assert_refused(spectrial_run(NULL, settings, cohort, NULL, NULL, NULL, err), "`folder`");
    assert_refused(spectrial_explore(NULL, NULL, cohort, "out", NULL, NULL, err), "`settings`");
    assert_refused(spectrial_explore(NULL, settings, cohort, NULL, NULL, NULL, err), "`folder`");
    assert_refused(spectrial_report(NULL, NULL, err), "`folder`");
    assert_refused(spectrial_compare(NULL, "new", NULL, NULL, NULL, err), "`old_folder`");
    assert_refused(spectrial_compare("old", NULL, NULL, NULL, NULL, err), "`new_folder`");
    assert_refused(spectrial_model_fit(NULL, NULL, cohort, NULL, &none, err), "`settings`");
    assert_refused(spectrial_model_fit(NULL, settings, cohort, NULL, NULL, err), "`model`");
    assert_refused(spectrial_model_save(NULL, "model.nc", err), "`model`");
    assert_refused(spectrial_model_save(model, NULL, err), "`path`");
    assert_refused(spectrial_model_load(NULL, err), "`path`");
    assert_refused(spectrial_model_read(NULL, settings, NULL, err), "`model`");
    assert_refused(spectrial_model_read(model, NULL, NULL, err), "`settings`");
    assert_refused(spectrial_model_predict(NULL, cohort, NULL, err), "`model`");
    assert_refused(spectrial_model_predict(model, NULL, NULL, err), "`cases`");
    assert_refused(spectrial_model_predict(model, cohort, NULL, err), "`into`");
    assert_refused(spectrial_model_project(model, cohort, NULL, err), "`features`");
    assert_refused(spectrial_test_groups(2, NULL, NULL, NULL, err), "names");

    spectrial_model_free(model);
    spectrial_cohort_free(cohort);
    spectrial_settings_free(settings);
}

UNIT_TEST(a_null_object_is_empty)
{
    assert_false(spectrial_cohort_samples(NULL) || spectrial_cohort_points(NULL)
                 || spectrial_cohort_axis(NULL) || spectrial_cohort_spectrum(NULL, 0)
                 || spectrial_cohort_label(NULL, "id", 0));
    assert_false(spectrial_model_describe(NULL) || spectrial_model_classes(NULL)
                 || spectrial_model_class(NULL, 0) || spectrial_model_features(NULL)
                 || spectrial_model_sources(NULL) || spectrial_model_harmonises(NULL));
    assert_true(spectrial_team_is_master(NULL));
    spectrial_settings_free(NULL);
    spectrial_cohort_free(NULL);
    spectrial_model_free(NULL);
    spectrial_team_leave(NULL);
    spectrial_text_free(NULL);
}

UNIT_TEST(a_wrapped_cohort_gives_back_its_arrays_and_needs_an_ordered_axis)
{
    spectrial_cohort *cohort = spectrial_cohort_wrap(*spectra, SAMPLES, POINTS, axis, NULL);
    assert_memory_equal(spectrial_cohort_axis(cohort), axis, sizeof axis);
    assert_ptr_equal(spectrial_cohort_spectrum(cohort, 3), spectra[3]);
    assert_null(spectrial_cohort_spectrum(cohort, SAMPLES));
    spectrial_cohort_free(cohort);
    assert_refused(spectrial_cohort_wrap(*spectra, 2, 3, (double[]){1, 3, 2}, err), "rise or fall");
}

/* The setting on the whole arrays against no setting on `reduced`, in the fit and the projection.
 */
static void check_setting(const char *key, const char *value, const double *reduced, size_t points)
{
    Error err = {0};
    double features[2][SAMPLES * FEATURES];
    spectrial_cohort *cohorts[] = {spectrial_cohort_wrap(*spectra, SAMPLES, POINTS, axis, NULL),
                                   spectrial_cohort_wrap(reduced, SAMPLES, points, NULL, NULL)};
    for (int way = 0; way < 2; way++) {
        spectrial_model *model = fit_pca(cohorts[way], way ? NULL : key, value);
        assert_ok(spectrial_model_project(model, cohorts[way], features[way], &err));
        spectrial_model_free(model);
        spectrial_cohort_free(cohorts[way]);
    }
    for (int i = 0; i < SAMPLES * FEATURES; i++)
        assert_near(features[0][i], features[1][i], 1e-10);
}

UNIT_TEST(range_points_and_bin_width_apply_to_wrapped_arrays)
{
    double cut[SAMPLES][6], thinned[SAMPLES][6], binned[SAMPLES][POINTS / 2] = {0};
    for (int j = 0; j < SAMPLES; j++) {
        for (ptrdiff_t i = 0; i < 6; i++) {
            cut[j][i] = spectra[j][i + 2];
            const double *x = &spectra[j][3 * i];
            thinned[j][i] = i == 0 || i == 5 ? *x : (x[-1] + x[0] + x[1]) / 3;
        }
        for (int i = 0; i < POINTS; i++)
            binned[j][i / 2] += spectra[j][i];
    }
    check_setting("range", "101..104", *cut, 6);
    check_setting("points", "6", *thinned, 6);
    check_setting("bin-width", "1", *binned, POINTS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_null_argument_is_named_and_a_null_error_is_allowed),
        cmocka_unit_test(a_null_object_is_empty),
        cmocka_unit_test(a_wrapped_cohort_gives_back_its_arrays_and_needs_an_ordered_axis),
        cmocka_unit_test(range_points_and_bin_width_apply_to_wrapped_arrays),
    };
    return cmocka_run_group_tests(tests, make_spectra, NULL);
}
