#include "support/unit.h"

#include "measures/permute.h"
#include "measures/separation.h"

static Separations measure(SeparationLabels labels, const double *values, int dimensions)
{
    g_autoptr(SeparationDesign) design = separation_design_new(&labels);
    Separations found;
    Error err;

    assert_ok(separation_measure(design, (View){values, dimensions, labels.count, dimensions},
                                 MEASURE_COSINE, &found, &err));
    return found;
}

static const double TWO_DIRECTIONS[] = {1, 0, 2, 0, 0, 1, 0, 3};
static const int HALVES[] = {0, 0, 1, 1}, ALTERNATE[] = {0, 1, 0, 1};

UNIT_TEST(similarity_that_follows_class_separates_class_alone)
{
    Separations found = measure(
        (SeparationLabels){.count = 4, .classes = HALVES, .batches = ALTERNATE}, TWO_DIRECTIONS, 2);

    assert_near(found.of_class.auc, 1, 0);
    assert_near(found.of_class.difference, 1, 1e-12);
    assert_near(found.of_batch.auc, 0.5, 0);
    assert_true(isnan(found.of_class.p));
}

UNIT_TEST(undefined_separation_says_why)
{
    SeparationLabels labels = {.count = 4, .classes = HALVES, .batches = HALVES};

    assert_string_equal(measure(labels, TWO_DIRECTIONS, 2).of_class.reason, "confounded");
    labels.batches = NULL;
    assert_string_equal(measure(labels, TWO_DIRECTIONS, 2).of_batch.reason,
                        "the cohort has no batches");
    labels.patients = HALVES;
    assert_string_equal(measure(labels, TWO_DIRECTIONS, 2).of_class.reason,
                        "no two patients share a class");
}

UNIT_TEST(only_spectra_of_one_fold_are_compared)
{
    /* The second fold's model has its axes the other way round. */
    const double values[] = {1, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0};
    SeparationLabels labels = {.count = 6, .classes = (const int[]){0, 0, 1, 0, 0, 1}};

    assert_true(measure(labels, values, 2).of_class.auc < 0.5);
    labels.folds = (const int[]){0, 0, 0, 1, 1, 1};
    assert_near(measure(labels, values, 2).of_class.auc, 1, 0);
}

UNIT_TEST(the_p_value_approaches_that_of_every_permutation)
{
    /* Two of the 20 ways to split six spectra in half follow their directions. */
    const double values[] = {1, 0, 1, 0.1, 1, 0.2, 0, 1, 0.1, 1, 0.2, 1};
    SeparationLabels labels = {
        .count = 6, .classes = (const int[]){0, 0, 0, 1, 1, 1}, .permutations = 19999};

    assert_near(measure(labels, values, 2).of_class.p, 0.1, 0.01);
}

UNIT_TEST(patient_effects_alone_are_significant_one_time_in_twenty)
{
    enum { COUNT = 48, TRIALS = 300 };
    int patients[COUNT], classes[COUNT], batches[COUNT], of_class = 0, of_batch = 0;
    double values[3 * COUNT];
    Rng rng = rng_named(1, "patients");

    for (int trial = 0; trial < TRIALS; trial++) {
        for (int i = 0; i < COUNT; i++) {
            patients[i] = i / 2;
            classes[i] = patients[i] % 2;
            batches[i] = patients[i] % 3;
            for (int j = 3 * i; j < 3 * i + 3; j++)
                values[j] = i % 2 ? values[j - 3] + 0.01 * rng_normal(&rng) : rng_normal(&rng);
        }
        Separations found = measure(
            (SeparationLabels){COUNT, classes, batches, patients, NULL, 39, trial}, values, 3);

        of_class += found.of_class.p <= 0.05;
        of_batch += found.of_batch.p <= 0.05;
    }
    assert_in_range(of_class, 5, 28);
    assert_in_range(of_batch, 5, 28);
}

UNIT_TEST(permutations_keep_patients_whole_and_stay_in_their_stratum)
{
    const int labels[] = {0, 0, 0, 1, 2, 2, 3}, patients[] = {4, 4, 4, 0, 7, 7, 2};
    const int strata[] = {0, 0, 0, 0, 1, 1, 1};
    g_autoptr(Permuter) permuter = permuter_new(labels, patients, strata, 7, SWAP_SEQUENCES);
    Rng rng = rng_named(1, "whole");
    int got[7], moved = 0;

    for (int draw = 0; draw < 100; draw++) {
        permuter_draw(permuter, &rng, got);
        assert_true(got[0] == got[1] && got[1] == got[2] && got[4] == got[5]);
        assert_true(got[0] + got[3] == 1 && got[4] + got[6] == 5);
        moved += got[0];
    }
    assert_in_range(moved, 30, 70);
}

UNIT_TEST(patients_with_several_labels_swap_sequences_or_shuffle_their_own)
{
    const int labels[] = {0, 1, 2, 2, 3}, patients[] = {0, 0, 1, 1, 2}, swapped[] = {2, 2, 0, 1, 3};
    const int shuffled[] = {1, 0};
    g_autoptr(Permuter) classes = permuter_new(labels, patients, NULL, 5, SWAP_SEQUENCES);
    g_autoptr(Permuter) batches = permuter_new(labels, patients, NULL, 5, SHUFFLE_WITHIN);
    Rng rng = rng_named(1, "mixed");
    int got[5], swaps = 0, shuffles = 0;

    for (int draw = 0; draw < 100; draw++) {
        permuter_draw(classes, &rng, got);
        swaps += got[0] == 2;
        assert_memory_equal(got, got[0] == 2 ? swapped : labels, sizeof got);
        permuter_draw(batches, &rng, got);
        shuffles += got[0];
        assert_memory_equal(got, got[0] ? shuffled : labels, sizeof shuffled);
    }
    assert_in_range(swaps, 30, 70);
    assert_in_range(shuffles, 30, 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(similarity_that_follows_class_separates_class_alone),
        cmocka_unit_test(undefined_separation_says_why),
        cmocka_unit_test(only_spectra_of_one_fold_are_compared),
        cmocka_unit_test(the_p_value_approaches_that_of_every_permutation),
        cmocka_unit_test(patient_effects_alone_are_significant_one_time_in_twenty),
        cmocka_unit_test(permutations_keep_patients_whole_and_stay_in_their_stratum),
        cmocka_unit_test(patients_with_several_labels_swap_sequences_or_shuffle_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
