/* Numbers, reading onto a model's axis, and the public cohort functions. */
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "formats/table/cell_table.h"
#include "import/read.h"
#include "support/unit.h"

static void assert_reads_as_the_c_library_does(const char *text)
{
    double value = NAN, expected = g_ascii_strtod(text, NULL);
    assert_true(number_parse(text, strlen(text), '.', &value));
    if (value != expected)
        fail_msg("%s is read as %a, not %a", text, value, expected);
}

UNIT_TEST(numbers_are_rounded_correctly)
{
    const char *const hard[] = {"9007199254740993",
                                "9007199254740992.5",
                                "4503599627370496.5",
                                "4503599627370497.5",
                                "1e23",
                                "4.9e-324",
                                "1.7976931348623157e308",
                                "0.000000000000000000000012345",
                                "-0e27",
                                "18446744073709551616",
                                ".5",
                                "5."};
    for (size_t i = 0; i < G_N_ELEMENTS(hard); i++)
        assert_reads_as_the_c_library_does(hard[i]);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        char text[64];
        guint64 digits = (guint64)g_rand_int(random) << 32 | g_rand_int(random);
        g_snprintf(text, sizeof text, "%d.%" G_GUINT64_FORMAT "e%d", i % 2 * i % 10,
                   digits >> i % 60, g_rand_int_range(random, -15, 45));
        assert_reads_as_the_c_library_does(text);
    }
}

UNIT_TEST(only_whole_finite_numbers_are_numbers)
{
    const char *const others[] = {"",    "-",     ".",    "1e",  "1e+", "nan",
                                  "inf", "1e999", "0x10", "1D3", "1,5", "1 2"};
    double value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(number_parse(others[i], strlen(others[i]), '.', &value));
    assert_true(number_parse(" -1,5D+02 ", 10, ',', &value) && value == -150);
    assert_true(number_parse("12345", 3, '.', &value) && value == 123);
}

/* Reads up to two tables onto the axis 1, 2, 3. */
static Cohort *onto_model(const char *first, const char *second, const char *bin_width, Error *err)
{
    double plain[] = {1, 2, 3}, bins[] = {1.5, 2.5, 3.5};
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *a = g_build_filename(folder, "a.csv", NULL);
    g_autofree char *b = g_build_filename(folder, "b.csv", NULL);
    g_autoptr(Settings) settings = settings_new();
    assert_true(g_file_set_contents_full(a, first, -1, 0, 0600, NULL));
    assert_true(!second || g_file_set_contents_full(b, second, -1, 0, 0600, NULL));
    assert_true(settings_set(settings, "spectra", folder, err));
    assert_true(!bin_width || settings_set(settings, "bin-width", bin_width, err));
    Axis axis = axis_empty();
    axis.values = bin_width ? bins : plain;
    axis.count = 3;
    axis.bin_width = bin_width ? settings->bin_width : 0;
    Cohort *cohort = cohort_read_onto(settings, &axis, NULL, NULL, err);
    g_unlink(a);
    g_unlink(b);
    g_rmdir(folder);
    return cohort;
}

static void assert_spectrum(const Cohort *cohort, int sample, double a, double b, double c)
{
    const double *x = view_column(cohort->intensity, sample);
    assert_true(x[0] == a && x[1] == b && x[2] == c);
}

UNIT_TEST(a_new_spectrum_is_the_same_whatever_comes_with_it)
{
    Error err;
    const char *shifted = "3.5 8\n2.5 4\n1.5 2\n0.5 0\n";
    g_autoptr(Cohort) alone = onto_model(shifted, NULL, NULL, &err);
    assert_ok(alone);
    g_autoptr(Cohort) together = onto_model(shifted, "id,1,2,3\na,5,4,6\na,5,4,6\n", NULL, &err);
    assert_ok(together);
    assert_spectrum(alone, 0, 1, 3, 6);
    assert_spectrum(together, 0, 1, 3, 6);
    assert_spectrum(together, 2, 5, 4, 6);
    assert_null(together->labels[LABEL_PATIENT]);
}

UNIT_TEST(a_new_spectrum_must_cover_the_models_axis)
{
    Error err;
    assert_null(onto_model("id,1.5,2.5,3.5\na,5,4,6\n", NULL, NULL, &err));
    assert_non_null(strstr(err.message, "never extrapolated"));
    assert_null(onto_model("a,5,4,6,3\n", NULL, NULL, &err));
    assert_non_null(strstr(err.message, "it has no axis"));
    assert_null(onto_model("id,1,1.5,2,2.5\na,5,4,6,3\n", NULL, "1", &err));
}

UNIT_TEST(a_new_peak_list_is_binned_or_refused)
{
    Error err;
    const char *peaks = "0.2 9\n1.1 1\n1.2 2\n3.7 4\n3.9 8\n";
    assert_null(onto_model(peaks, NULL, NULL, &err));
    assert_non_null(strstr(err.message, "`bin-width`"));
    g_autoptr(Cohort) binned = onto_model(peaks, NULL, "1", &err);
    assert_ok(binned);
    assert_spectrum(binned, 0, 3, 0, 12);
}

UNIT_TEST(a_wrapped_cohort_borrows_finite_values_and_checks_its_labels)
{
    Error err;
    double x[] = {1, 2, 3, 4, 5, 6};
    g_autoptr(Cohort) cohort = spectrial_cohort_wrap(x, 2, 3, NULL, &err);
    assert_ok(cohort);
    assert_ptr_equal(cohort->intensity.data, x);
    assert_true(spectrial_cohort_samples(cohort) == 2 && spectrial_cohort_points(cohort) == 3);
    assert_false(spectrial_cohort_set_labels(cohort, "id", (const char *[]){"a", "a"}, &err));
    assert_false(spectrial_cohort_set_labels(cohort, "class", (const char *[]){"a", NULL}, &err));
    assert_false(spectrial_cohort_set_labels(cohort, "klass", (const char *[]){"a", "b"}, &err));
    assert_string_equal(spectrial_cohort_label(cohort, "id", 1), "2");
    assert_null(spectrial_cohort_label(cohort, "class", 0));
    assert_ok(spectrial_cohort_set_labels(cohort, "date", (const char *[]){"1.2.2024", ""}, &err));
    assert_string_equal(spectrial_cohort_label(cohort, "date", 0), "2024-02-01");
    assert_null(spectrial_cohort_label(cohort, "date", 2));

    x[5] = INFINITY;
    assert_null(spectrial_cohort_wrap(x, 2, 3, NULL, &err));
    assert_non_null(strstr(err.message, "spectrum 2 at 3"));
}

UNIT_TEST(a_file_that_is_truncated_while_it_is_read_gives_an_error)
{
    enum { SIZE = (3 << 20) + 5 };
    Error err;
    Bytes bytes;
    g_autofree char *path = NULL, *content = g_strnfill(SIZE, '1');
    int file = g_file_open_tmp(NULL, &path, NULL);
    assert_int_equal(write(file, content, SIZE), SIZE);
    g_autoptr(Source) whole = source_open(path, &err);
    g_autoptr(Source) stream = source_open(path, &err);
    g_autoptr(Source) held = source_open(path, &err);
    assert_ok(source_whole(held, &bytes, &err));
    assert_int_equal(ftruncate(file, SIZE / 2) | close(file) | g_unlink(path), 0);

    assert_memory_equal(bytes.data, content, SIZE);
    assert_false(source_whole(whole, &bytes, &err));
    assert_non_null(strstr(err.message, "size changed"));
    assert_int_equal(source_read(stream, content, SIZE, &err), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_rounded_correctly),
        cmocka_unit_test(only_whole_finite_numbers_are_numbers),
        cmocka_unit_test(a_new_spectrum_is_the_same_whatever_comes_with_it),
        cmocka_unit_test(a_new_spectrum_must_cover_the_models_axis),
        cmocka_unit_test(a_new_peak_list_is_binned_or_refused),
        cmocka_unit_test(a_wrapped_cohort_borrows_finite_values_and_checks_its_labels),
        cmocka_unit_test(a_file_that_is_truncated_while_it_is_read_gives_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
