#include "support/unit.h"

#include <glib/gstdio.h>

#include "store/dataset_file.h"
#include "store/results_shape.h"

enum { METHODS = 20, COUNTS = 3, SAMPLES = RAGGED_FROM_BYTES / 2 + 1 };

static const ValueType types[] = {TYPE_DOUBLE, TYPE_FLOAT, TYPE_INT, TYPE_SHORT};
static const char *const names[] = {"doubles", "floats", "ints", "shorts"};

/* Two configurations have values, and one of them only its last. */
static double value_at(ptrdiff_t offset)
{
    ptrdiff_t configuration = offset / SAMPLES, sample = offset % SAMPLES;

    return configuration == 4 || (configuration == METHODS * COUNTS - 1 && sample == SAMPLES - 1)
               ? (double)sample
               : NAN;
}

static Dataset *ragged_results(void)
{
    Dataset *dataset = dataset_new("results");

    dataset_add_dimension(dataset, "problem", 1);
    dataset_add_dimension(dataset, "method", METHODS);
    dataset_add_dimension(dataset, "source_count", COUNTS);
    dataset_add_dimension(dataset, "sample", SAMPLES);
    for (size_t t = 0; t < G_N_ELEMENTS(types); t++) {
        Variable *variable =
            dataset_add(dataset, names[t], types[t], CONFIGURATION " sample", "test", NULL);

        for (ptrdiff_t i = 0; i < variable->size; i++)
            if (!isnan(value_at(i)))
                variable_put(variable, i, value_at(i));
    }
    return dataset;
}

static void assert_ragged(const Dataset *dataset)
{
    for (size_t t = 0; t < G_N_ELEMENTS(types); t++) {
        const Variable *variable = dataset_find(dataset, names[t]);
        int held = 0;

        for (ptrdiff_t i = 0; i < variable->size; i++) {
            double value = variable_get(variable, i);

            assert_true(isnan(value_at(i)) ? isnan(value) : value == value_at(i));
        }
        for (int p = 0; p < METHODS * COUNTS; p++)
            held += variable->parts[p] != variable->unset_part;
        assert_int_equal(held, 2);
    }
}

UNIT_TEST(empty_configurations_take_no_room_in_memory_or_on_disk)
{
    Error err;
    GStatBuf status;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *path = g_strconcat(folder, "/r.nc", NULL);
    g_autoptr(Dataset) made = ragged_results();

    assert_ragged(made);
    assert_ok(dataset_save(made, path, &err));
    g_autoptr(Dataset) loaded = dataset_load(path, "results", &err);

    assert_ok(loaded);
    assert_ragged(loaded);
    assert_int_equal(g_stat(path, &status), 0);
    assert_true(status.st_size < 18 * 3 * SAMPLES); /* the four types have 18 bytes */
    assert_int_equal(g_unlink(path) || g_rmdir(folder), 0);
}

UNIT_TEST(a_file_gets_what_is_added_after_its_start_and_appears_only_when_finished)
{
    Error err;
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL),
                    *path = g_strconcat(folder, "/r.nc", NULL);
    g_autoptr(Dataset) made = ragged_results();
    DatasetFile *dropped = dataset_file_new(made, path);
    g_autoptr(DatasetFile) file = dataset_file_new(made, path);

    dataset_add_int_coordinate(made, "peak", (int[]){7, 9}, 2, "added before the start");
    assert_ok(dataset_file_start(dropped, &err) && dataset_file_start(file, &err));
    dataset_file_free(dropped);
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
    dataset_add(dataset_add_group(made, "statistics"), "p", TYPE_DOUBLE, "method peak", "p", NULL)
        ->doubles[3] = 0.25;
    dataset_set_attribute(made, "late", "yes");
    assert_ok(dataset_file_finish(file, &err));
    g_autoptr(Dataset) loaded = dataset_load(path, "results", &err);

    assert_ok(loaded);
    assert_ragged(loaded);
    assert_int_equal(dataset_find(loaded, "peak")->ints[1], 9);
    assert_near(dataset_find(dataset_group(loaded, "statistics"), "p")->doubles[3], 0.25, 0);
    assert_string_equal(dataset_attribute(loaded, "late"), "yes");
    assert_int_equal(g_unlink(path) || g_rmdir(folder), 0); /* nothing else is left there */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_configurations_take_no_room_in_memory_or_on_disk),
        cmocka_unit_test(a_file_gets_what_is_added_after_its_start_and_appears_only_when_finished),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
