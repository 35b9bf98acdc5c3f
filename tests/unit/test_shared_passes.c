/* Fits that share their passes get the bits that they would have alone. */
#include "support/unit.h"

#include "core/libraries.h"
#include "methods/method.h"

enum { POINTS = 900, SAMPLES = 250, ITERATIONS = 30, FITS = 3 };
static const int counts[FITS] = {1, 3, 7};

typedef enum {
    NOISY,
    MOSTLY_ZEROS,
    OF_RANK_TWO,    /* fits stop early, and some need doubles */
    MOSTLY_NEGATIVE /* sources die, and reviving one puts its fit a pass behind the others */
} Kind;

static Matrix simulated_spectra(Kind kind)
{
    Error err;
    Matrix x = {0};
    Rng rng = rng_named(kind, "shared passes");

    assert_ok(matrix_alloc(&x, POINTS, SAMPLES, &err));
    for (int j = 0; j < SAMPLES; j++)
        for (int i = 0; i < POINTS; i++) {
            double value =
                (i % 2 == j % 2) * (1 + i % 5) + (kind != OF_RANK_TWO) * rng_uniform(&rng);

            matrix_column(&x, j)[i] = kind == MOSTLY_ZEROS && rng_below(&rng, 10) ? 0 : value;
            matrix_column(&x, j)[i] -= kind == MOSTLY_NEGATIVE && i % 101 ? 9 : 0;
        }
    return x;
}

static void check(const Method *method, const Training *train)
{
    Error err;
    Fit together[FITS] = {0};
    Rng streams[FITS];
    FitOrder orders[FITS];

    for (int f = 0; f < FITS; f++) {
        streams[f] = rng_named(f, "fit");
        orders[f] = (FitOrder){counts[f], &streams[f], &together[f]};
    }
    assert_ok(method_fit(method, train, orders, FITS, &err));
    for (int f = 0; f < FITS; f++) {
        g_auto(Fit) alone = {0};
        Rng stream = rng_named(f, "fit");

        assert_ok(method_fit(method, train, &(FitOrder){counts[f], &stream, &alone}, 1, &err));
        assert_memory_equal(fit_part(&together[f], "source").data, fit_part(&alone, "source").data,
                            sizeof(double) * POINTS * counts[f]);
        assert_memory_equal(together[f].diagnostics.data, alone.diagnostics.data,
                            sizeof(double) * DIAGNOSTIC_COUNT * counts[f]);
        fit_free(&together[f]);
    }
}

static bool suits(const Method *method, Kind kind)
{
    return method->fit_together && (kind != MOSTLY_NEGATIVE || method->traits & TAKES_RAW);
}

UNIT_TEST(every_method_that_alternates_keeps_its_bits)
{
    G_GNUC_UNUSED g_auto(LibraryUse) use = libraries_enter();
    int checked = 0;

    for (Kind kind = NOISY; kind <= MOSTLY_NEGATIVE; kind++) {
        g_auto(Matrix) x = simulated_spectra(kind);

        for (int m = 0; methods[m]; m++)
            /* With fewer spectra, panels are upright and no longer transposed. */
            for (int n = SAMPLES; suits(methods[m], kind) && n > 0; n -= 130, checked++)
                check(methods[m], &(Training){.spectra = view_columns(view_of(&x), 0, n),
                                              .iterations = ITERATIONS,
                                              .precision = PRECISION_SINGLE});
    }
    assert_true(checked >= 28);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_that_alternates_keeps_its_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
