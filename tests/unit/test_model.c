#include <glib/gstdio.h>
#include <string.h>

#include "core/rng.h"
#include "methods/method.h"
#include "support/unit.h"

enum { COUNT = 40, POINTS = 19, CLASSES = 2, MOST_FEATURES = POINTS };

typedef struct {
    double posteriors[COUNT * CLASSES], features[COUNT * MOST_FEATURES], proportions[COUNT * 3];
    double novelty[COUNT];
} Answers;

static spectrial_cohort *wrap(const double *spectra, int count)
{
    static const char *const names[] = {"a", "b"};
    const char *classes[COUNT], *centres[COUNT];
    Error err;
    for (int j = 0; j < count; j++) {
        classes[j] = names[j % 2];
        centres[j] = names[j / 3 % 2];
    }
    spectrial_cohort *cohort = spectrial_cohort_wrap(spectra, count, POINTS, NULL, &err);
    assert_ok(cohort && spectrial_cohort_set_labels(cohort, "class", classes, &err)
              && spectrial_cohort_set_labels(cohort, "centre", centres, &err));
    return cohort;
}

static void answer(const spectrial_model *model, const double *spectra, int count, Answers *into)
{
    Error err;
    spectrial_cohort *cases = wrap(spectra, count);
    spectrial_predictions arrays = {.posteriors = into->posteriors,
                                    .features = into->features,
                                    .proportions = into->proportions,
                                    .novelty = into->novelty};
    assert_ok(spectrial_model_predict(model, cases, &arrays, &err));
    spectrial_cohort_free(cases);
}

static spectrial_model *fit(const char *method, const double *spectra)
{
    const char *const pairs[][2] = {{"methods", method},
                                    {"sources", "3"},
                                    {"iterations", "15"},
                                    {"harmonise", "combat"},
                                    {"baseline", "4"}};
    Error err;
    spectrial_model *model = NULL;
    spectrial_cohort *cohort = wrap(spectra, COUNT);
    spectrial_settings *settings = spectrial_settings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        assert_ok(spectrial_settings_set(settings, pairs[i][0], pairs[i][1], &err));
    assert_ok(spectrial_model_fit(NULL, settings, cohort, NULL, &model, &err));
    spectrial_settings_free(settings);
    spectrial_cohort_free(cohort);
    return model;
}

UNIT_TEST(every_method_predicts_the_same_bits_reloaded_and_alone)
{
    Error err;
    double spectra[2][COUNT * POINTS];
    Rng rng = {5};
    for (int i = 0; i < 2 * COUNT * POINTS; i++)
        spectra[i % 2][i / 2] = rng_normal(&rng) + 1;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "model.nc", NULL);
    for (const Method *const *method = methods; *method; method++) {
        Answers fresh = {0}, reloaded = {0}, alone = {0};
        spectrial_model *model = fit((*method)->name, spectra[0]);
        assert_ok(spectrial_model_save(model, path, &err));
        spectrial_model *saved = spectrial_model_load(path, &err);
        assert_ok(saved);
        answer(model, spectra[1], COUNT, &fresh);
        answer(saved, spectra[1], COUNT, &reloaded);
        answer(saved, spectra[1], 1, &alone);
        assert_near(fresh.posteriors[0] + fresh.posteriors[1], 1, 1e-12);
        assert_memory_equal(&fresh, &reloaded, sizeof fresh);
        assert_memory_equal(fresh.posteriors, alone.posteriors, sizeof(double) * CLASSES);
        assert_memory_equal(fresh.novelty, alone.novelty, sizeof(double));
        spectrial_model_free(model);
        spectrial_model_free(saved);
    }
    g_remove(path);
    g_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_predicts_the_same_bits_reloaded_and_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
