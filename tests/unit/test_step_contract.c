/* What every step promises, under every value of its setting. */
#include <string.h>

#include "pipeline/pipeline.h"
#include "settings/rows.h"
#include "support/unit.h"

enum { COUNT = 30, TRAINING = 20, POINTS = 37, SITES = 2 };

typedef struct {
    Settings *settings;
    int step;
    Cohort *cohort;
    int sites[COUNT], training[COUNT];
} Fixture;

/* The held-out spectra come from `seed`. One training spectrum is empty, one flat, and one point
 * never varies. */
static void fill(Fixture *fixture, uint64_t seed)
{
    Error err;
    g_auto(Matrix) x = {0};
    Rng rng = {1};
    assert_ok(matrix_alloc(&x, POINTS, COUNT, &err));
    for (int j = 0; j < COUNT; j++) {
        rng = j == TRAINING ? (Rng){seed} : rng;
        fixture->sites[j] = rng_below(&rng, SITES);
        fixture->training[j] = j < TRAINING ? 0 : -1;
        for (int i = 1; j > 0 && i < POINTS; i++)
            matrix_column(&x, j)[i] = j == 1 ? 2 : 1 + (j < TRAINING ? 1 : 9) * rng_normal(&rng);
    }
    cohort_take_intensity(fixture->cohort, &x);
    cohort_set_axis(fixture->cohort, NULL);
}

/* Fits the step, and applies it to the spectra that `cases` marks. */
static Matrix treated(Fixture *fixture, const int *cases)
{
    Error err;
    g_auto(SpectrumSet) set = spectrum_set(fixture->settings, fixture->cohort, NULL, COUNT,
                                           &(Factor){NULL, fixture->sites, SITES});
    g_auto(Subset) training = subset_of(&set, fixture->training), given = subset_of(&set, cases);
    g_auto(Pipeline) pipeline = pipeline_of(fixture->settings, methods[0]);
    set.treated = fixture->step;
    assert_ok(pipeline_learn_steps(&pipeline, &set, fixture->step + 1, &training, &err)
              && subset_fetch(&set, &given, &err)
              && pipeline_treat(&pipeline, fixture->step, fixture->step + 1, &given, &err));
    const Fit *fit = &pipeline.fits[fixture->step];
    guint saved = 0;
    for (const SavedPart *part = steps[fixture->step]->saved; fit->parts && part->name;
         part++, saved++)
        assert_non_null(fit_part(fit, part->name).data);
    assert_int_equal(saved, fit->parts ? fit->parts->len : 0);
    return matrix_steal(&given.copy);
}

static void check_value(Fixture *fixture)
{
    int last[COUNT];
    memset(last, -1, sizeof last);
    last[COUNT - 1] = 0;
    fill(fixture, 2);
    g_auto(Matrix) all = treated(fixture, NULL), alone = treated(fixture, last);
    for (ptrdiff_t i = 0; i < all.rows * all.cols; i++)
        assert_true(isfinite(all.data[i]));
    assert_memory_equal(alone.data, matrix_column(&all, COUNT - 1), sizeof(double) * all.rows);
    fill(fixture, 3);
    g_auto(Matrix) again = treated(fixture, NULL);
    assert_int_equal(again.rows, all.rows);
    assert_memory_equal(again.data, all.data, sizeof(double) * all.rows * TRAINING);
}

UNIT_TEST(a_step_is_finite_saves_what_it_learns_and_sees_no_other_case)
{
    Error err;
    for (int s = 0; s < STEP_COUNT; s++) {
        const SettingRow *row = setting_row(steps[s]->name);
        assert_non_null(row);
        g_auto(GStrv) values = g_strsplit(row->kind == KIND_CHOICE ? row->allowed : "1|2", "|", -1);
        g_autoptr(GHashTable) phrases =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (char **value = values; *value; value++) {
            g_autoptr(Settings) settings = settings_new();
            g_autoptr(Cohort) cohort = cohort_new();
            assert_ok(settings_set(settings, row->key, *value, &err));
            if (steps[s]->use(settings) == STEP_OFF)
                continue;
            assert_true(g_hash_table_add(phrases, steps[s]->phrase(settings).text));
            check_value(&(Fixture){settings, s, .cohort = cohort});
        }
        assert_true(g_hash_table_size(phrases) > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_finite_saves_what_it_learns_and_sees_no_other_case)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
