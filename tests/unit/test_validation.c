#include <string.h>

#include "design/folds.h"
#include "linalg/dense.h"
#include "pipeline/pipeline.h"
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

/* Hashes every bit of a fit to the first TRAINING spectra; the others are drawn from `seed`. */
static Digest fit_digest(const Settings *settings, const Variant *variant, uint64_t seed)
{
    Error err;
    double x[COUNT][POINTS];
    int labels[COUNT], sites[COUNT], members[COUNT];
    Rng rng = {7};
    for (int j = 0; j < COUNT; j++) {
        rng = j == TRAINING ? (Rng){seed} : rng;
        labels[j] = rng_below(&rng, CLASSES);
        sites[j] = rng_below(&rng, 2);
        members[j] = j;
        for (int i = 0; i < POINTS; i++)
            x[j][i] = (j < TRAINING ? 0.2 : 5) * rng_normal(&rng) + 0.4;
    }
    View spectra = {*x, POINTS, COUNT, POINTS};
    g_auto(Matrix) gram = {0};
    assert_ok(dense_gram(spectra, &gram, &err));
    Selection training = {.spectra = spectra,
                          .gram = view_of(&gram),
                          .labels = labels,
                          .class_count = CLASSES,
                          .sites = sites,
                          .site_count = 2,
                          .members = members,
                          .count = TRAINING};
    g_auto(Pipeline) pipeline = {0};
    assert_ok(
        pipeline_fit(&(PipelineRequest){.settings = settings, .variant = variant, .sources = 3},
                     &training, &pipeline, &err));
    Hasher *hasher = hasher_new();
    hasher_add(hasher, &pipeline.sign.shift, sizeof(double));
    hasher_add(hasher, &pipeline.sign.split_count, sizeof(int));
    for (guint p = 0; p < pipeline.fit.parts->len; p++) {
        View part = view_of(&g_array_index(pipeline.fit.parts, FitPart, p).values);
        for (ptrdiff_t j = 0; j < part.cols; j++)
            hasher_add(hasher, view_column(part, j), sizeof(double) * part.rows);
    }
    return hasher_finish(hasher);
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
            Digest one = fit_digest(settings, &g_array_index(variants, Variant, 0), 1);
            Digest other = fit_digest(settings, &g_array_index(variants, Variant, 0), 2);
            assert_memory_equal(&one, &other, sizeof one);
        }
}

static void expect_signs(int rule, const double *expected, ptrdiff_t rows, double changed)
{
    const double training[] = {2, -1, 4, 1}, others[] = {-3, -2};
    Error err;
    SignRule sign;
    g_auto(Matrix) x = {0};
    sign_rule_learn(rule, (View){training, 2, 2, 2}, &sign);
    assert_ok(matrix_copy((View){others, 2, 1, 2}, &x, &err) && sign_rule_apply(&sign, &x, &err));
    assert_int_equal(x.rows, rows);
    assert_memory_equal(x.data, expected, sizeof(double) * rows);
    assert_near(sign.changed_share, changed, 0);
    sign_rule_free(&sign);
}

UNIT_TEST(sign_rules_treat_new_spectra_as_training_taught)
{
    expect_signs(NEGATIVES_ABS, (double[]){3, 2}, 2, 0.25);
    expect_signs(NEGATIVES_CLIP, (double[]){0, 0}, 2, 0.25);
    expect_signs(NEGATIVES_SHIFT, (double[]){0, 0}, 2, 1);
    expect_signs(NEGATIVES_SPLIT, (double[]){0, 0, 2}, 3, 0.25);
    expect_signs(NEGATIVES_RAW, (double[]){-3, -2}, 2, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_spectra_spread_evenly_by_class_and_in_all),
        cmocka_unit_test(no_patient_is_on_both_sides_and_every_spectrum_is_tested_once),
        cmocka_unit_test(a_patient_of_two_centres_sits_out_when_either_is_tested),
        cmocka_unit_test(a_class_of_one_patient_stays_in_inner_training_unscored),
        cmocka_unit_test(held_out_spectra_and_labels_leave_every_model_unchanged),
        cmocka_unit_test(sign_rules_treat_new_spectra_as_training_taught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
