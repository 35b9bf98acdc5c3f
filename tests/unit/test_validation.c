#include <string.h>

#include "design/folds.h"
#include "pipeline/classify.h"
#include "steps/negatives.h"
#include "support/stepping.h"
#include "support/unit.h"

enum { COUNT = 60, CLASSES = 3, FOLDS = 4, POINTS = 21, TRAINING = 45 };

UNIT_TEST(single_spectra_spread_evenly_by_class_and_in_all)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        Rng rng = {seed};
        int labels[COUNT], patients[COUNT], fold_of[COUNT], held[CLASSES + 1][FOLDS] = {0};
        for (int i = 0; i < COUNT; i++) {
            labels[i] = rng_below(&rng, CLASSES);
            patients[i] = i;
        }
        folds_deal(&(Population){COUNT, CLASSES, labels, patients}, FOLDS, &rng, fold_of);
        for (int i = 0; i < COUNT; i++) {
            held[labels[i]][fold_of[i]]++;
            held[CLASSES][fold_of[i]]++;
        }
        for (int c = 0; c <= CLASSES; c++)
            for (int f = 0; f < FOLDS * FOLDS; f++)
                assert_true(held[c][f / FOLDS] - held[c][f % FOLDS] <= 1);
    }
}

UNIT_TEST(no_patient_is_on_both_sides_and_every_spectrum_is_tested_once)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        Rng rng = {seed};
        int labels[COUNT], patients[COUNT], fold_of[COUNT], train[COUNT], test[COUNT], tested = 0;
        for (int i = 0; i < COUNT; i++) {
            patients[i] = rng_below(&rng, 20);
            labels[i] = seed % 2 ? patients[i] % CLASSES : rng_below(&rng, CLASSES);
        }
        Population population = {COUNT, CLASSES, labels, patients};
        folds_deal(&population, FOLDS, &rng, fold_of);
        for (int f = 0; f < FOLDS; f++) {
            folds_split(&population, fold_of, f, train, test);
            tested += folds_count_labelled(test, COUNT);
            assert_int_equal(folds_count_labelled(train, COUNT) + folds_count_labelled(test, COUNT),
                             COUNT);
            for (int pair = 0; pair < COUNT * COUNT; pair++)
                assert_false(train[pair / COUNT] >= 0 && test[pair % COUNT] >= 0
                             && patients[pair / COUNT] == patients[pair % COUNT]);
        }
        assert_int_equal(tested, COUNT);
    }
}

UNIT_TEST(a_patient_of_two_centres_sits_out_when_either_is_tested)
{
    const int labels[] = {0, 0, 0, 1, 1}, patients[] = {0, 0, 1, 2, 3}, centres[] = {0, 1, 1, 0, 1};
    int train[5], test[5];
    folds_split(&(Population){5, 2, labels, patients}, centres, 0, train, test);
    assert_memory_equal(test, ((int[]){0, -1, -1, 1, -1}), sizeof test);
    assert_memory_equal(train, ((int[]){-1, -1, 0, -1, 1}), sizeof train);
}

UNIT_TEST(a_class_of_one_patient_stays_in_inner_training_unscored)
{
    const int labels[] = {0, 0, 1}, patients[] = {0, 1, 2}, fold_of[] = {0, 1, 0};
    Population population = {3, 2, labels, patients};
    int train[3], test[3];
    folds_split(&population, fold_of, 0, train, test);
    folds_restore_classes(&population, train, test);
    assert_memory_equal(train, ((int[]){-1, 0, 1}), sizeof train);
    assert_memory_equal(test, ((int[]){0, -1, -1}), sizeof test);
}

/** TRAINING spectra, then others that are drawn from a seed. */
typedef struct {
    double x[COUNT][POINTS];
    int labels[COUNT], sites[COUNT];
    SpectrumSet set;
} Sample;

static void draw(Sample *sample, uint64_t seed)
{
    Rng rng = {7};
    for (int j = 0; j < COUNT; j++) {
        rng = j == TRAINING ? (Rng){seed} : rng;
        sample->labels[j] = j < TRAINING ? rng_below(&rng, CLASSES) : -1;
        sample->sites[j] = rng_below(&rng, 2);
        for (int i = 0; i < POINTS; i++)
            sample->x[j][i] = (j < TRAINING ? 0.2 : 5) * rng_normal(&rng) + 0.4;
    }
    sample->set = (SpectrumSet){.spectra = {*sample->x, POINTS, COUNT, POINTS},
                                .treated = STEP_AT_harmonise,
                                .size = COUNT,
                                .sites = sample->sites,
                                .site_count = 2,
                                .shares_gram = true};
}

/* Hashes every bit that any stage has learnt. */
static Digest fit_digest(const Variant *variant, uint64_t seed)
{
    Error err;
    Sample sample;
    g_auto(Decomposition) decomposition = {0};
    draw(&sample, seed);
    assert_ok(
        decompose(&(Request){&(Configuration){variant, 3}, 1, &sample.set, .class_count = CLASSES},
                  sample.labels, &decomposition, &err)
        && !decomposition.features->failure);
    spectrum_set_free(&sample.set);
    Hasher *hasher = hasher_new();
    for (const Fit *fit = decomposition.pipeline.fits;
         fit < decomposition.pipeline.fits + STAGE_COUNT; fit++)
        for (guint p = 0; fit->parts && p < fit->parts->len; p++) {
            View part = view_of(&g_array_index(fit->parts, FitPart, p).values);
            for (ptrdiff_t j = 0; j < part.cols; j++)
                hasher_add(hasher, view_column(part, j), sizeof(double) * part.rows);
        }
    return hasher_finish(hasher);
}

/* PLS-DA that breaks down beyond two components, and on fewer than 34 spectra. */
static bool fragile_fit(const Training *train, int k, Fit *fit, Error *err)
{
    return k > 2 || train->spectra.cols < 34 ? error_set(err, ERROR_NUMERIC, "broke down")
                                             : method_pls_da.fit(train, k, fit, err);
}

UNIT_TEST(a_failed_count_or_inner_fold_fails_only_itself)
{
    Error err;
    Sample sample;
    Method fragile = method_pls_da;
    g_autoptr(Settings) settings = settings_new();
    Variant variant = {.method = &fragile, .settings = settings};
    Request request = {(Configuration[]){{&variant, 2}, {&variant, 3}}, 2, &sample.set,
                       .class_count = CLASSES};
    g_auto(Decomposition) outer = {0};
    int patients[COUNT], fold_of[COUNT];
    Validated found[2];
    fragile.fit = fragile_fit;
    draw(&sample, 1);
    for (int j = 0; j < COUNT; j++) {
        patients[j] = j;
        fold_of[j] = j < 15 ? 0 : j % 3 + 1; /* without the first fold, 30 are left */
    }
    assert_ok(decompose(&request, sample.labels, &outer, &err)
              && cross_validate(&request, &outer, true,
                                &(Population){COUNT, CLASSES, sample.labels, patients}, fold_of,
                                FOLDS, found, &err));
    assert_null(outer.features[0].failure);
    assert_string_equal(outer.features[1].failure, "pls-da with 3 sources: broke down");
    assert_true(found[0].failed_folds == 1 && found[0].ber > 0 && found[0].ber < 1);
    assert_true(found[1].failed_folds == FOLDS && isnan(found[1].ber));
}

UNIT_TEST(held_out_spectra_and_labels_leave_every_model_unchanged)
{
    static const char *const choices[][2] = {
        {"negatives", "split"}, {"negatives", "shift"}, {"harmonise", "combat"}};
    Error err;
    for (const Method *const *method = methods; *method; method++)
        for (size_t c = 0; c < G_N_ELEMENTS(choices); c++) {
            g_autoptr(Settings) settings = settings_new();
            assert_ok(settings_set(settings, "iterations", "10", &err)
                      && settings_set(settings, choices[c][0], choices[c][1], &err));
            g_autoptr(GArray) variants = variants_resolve(settings, (*method)->name, &err);
            assert_ok(variants);
            Digest one = fit_digest(&g_array_index(variants, Variant, 0), 1);
            Digest other = fit_digest(&g_array_index(variants, Variant, 0), 2);
            assert_memory_equal(&one, &other, sizeof one);
        }
}

static void expect_signs(const char *rule, const double *expected, ptrdiff_t rows, double changed)
{
    const double training[] = {2, -1, 4, 1}, others[] = {-3, -2};
    Error err;
    g_autoptr(Settings) settings = settings_new();
    g_auto(Fit) fit = {0};
    g_auto(Matrix) x = {0};
    assert_ok(settings_set(settings, "negatives", rule, &err)
              && matrix_copy((View){others, 2, 1, 2}, &x, &err)
              && step_run(&step_negatives, settings, &(Training){.spectra = {training, 2, 2, 2}},
                          NULL, &x, &fit, &err));
    assert_int_equal(x.rows, rows);
    assert_memory_equal(x.data, expected, sizeof(double) * rows);
    assert_near(negatives_changed(&fit), changed, 0);
}

UNIT_TEST(sign_rules_treat_new_spectra_as_training_taught)
{
    expect_signs("abs", (double[]){3, 2}, 2, 0.25);
    expect_signs("clip", (double[]){0, 0}, 2, 0.25);
    expect_signs("shift", (double[]){0, 0}, 2, 1);
    expect_signs("split", (double[]){0, 0, 2}, 3, 0.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_spectra_spread_evenly_by_class_and_in_all),
        cmocka_unit_test(no_patient_is_on_both_sides_and_every_spectrum_is_tested_once),
        cmocka_unit_test(a_patient_of_two_centres_sits_out_when_either_is_tested),
        cmocka_unit_test(a_class_of_one_patient_stays_in_inner_training_unscored),
        cmocka_unit_test(held_out_spectra_and_labels_leave_every_model_unchanged),
        cmocka_unit_test(a_failed_count_or_inner_fold_fails_only_itself),
        cmocka_unit_test(sign_rules_treat_new_spectra_as_training_taught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
