#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/rng.h"
#include "support/unit.h"

enum { COUNT = 30, POINTS = 20, COHORTS = 3 };

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
    return g_remove(path);
}

/* Two classes that lie far apart, with the labels of the first `swapped` spectra wrong. */
static spectrial_cohort *simulated(double *spectra, int swapped, Rng *rng)
{
    const char *classes[COUNT];
    Error err;
    for (int j = 0; j < COUNT; j++) {
        classes[j] = j % 2 == (j < swapped) ? "a" : "b";
        for (int i = 0; i < POINTS; i++)
            spectra[j * POINTS + i] = 1 + 0.1 * rng_uniform(rng) + (i % 2 == j % 2);
    }
    spectrial_cohort *cohort = spectrial_cohort_wrap(spectra, COUNT, POINTS, NULL, &err);
    assert_ok(cohort && spectrial_cohort_set_labels(cohort, "class", classes, &err));
    return cohort;
}

static void a_model_in_memory_is_evaluated_and_pooled_with_its_saved_copy(void **state)
{
    (void)state;
    Error err;
    double spectra[COHORTS][COUNT * POINTS];
    Rng rng = rng_named(1, "evaluate");
    spectrial_cohort *cohorts[COHORTS];
    for (int c = 0; c < COHORTS; c++)
        cohorts[c] = simulated(spectra[c], c ? 6 : 0, &rng);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL), *summary = NULL, *pooled = NULL;
    assert_int_equal(g_chdir(folder), 0);
    spectrial_settings *settings = spectrial_settings_new();
    spectrial_model *model = NULL;
    assert_ok(spectrial_settings_set(settings, "methods", "pca", &err)
              && spectrial_settings_set(settings, "sources", "2", &err)
              && spectrial_model_fit(NULL, settings, cohorts[0], NULL, &model, &err)
              && spectrial_model_save(model, "model.nc", &err));
    spectrial_model *loaded = spectrial_model_load("model.nc", &err);

    assert_false(spectrial_evaluate(model, settings, cohorts[0], "a", NULL, NULL, &err));
    assert_non_null(strstr(err.message, "trained on 30 of these 30"));
    assert_ok(spectrial_evaluate(model, settings, cohorts[1], "a", NULL, &summary, &err)
              && spectrial_evaluate(loaded, settings, cohorts[2], "b", NULL, NULL, &err)
              && spectrial_pool((const char *[]){"a", "b", NULL}, "both", &pooled, &err));
    assert_non_null(strstr(summary, "(BER) is 0.200"));
    assert_non_null(strstr(pooled, "60 patients at 2 centres"));
    assert_false(spectrial_pool((const char *[]){NULL}, "both", NULL, NULL));

    spectrial_model_free(loaded);
    spectrial_model_free(model);
    spectrial_settings_free(settings);
    for (int c = 0; c < COHORTS; c++)
        spectrial_cohort_free(cohorts[c]);
    assert_int_equal(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_in_memory_is_evaluated_and_pooled_with_its_saved_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
