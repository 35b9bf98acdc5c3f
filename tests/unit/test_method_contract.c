/* What method.h promises, checked on every row of the method table by its traits alone. */
#include "support/unit.h"

#include <string.h>

#include "core/libraries.h"
#include "linalg/dense.h"
#include "methods/method.h"

enum { POINTS = 37, SAMPLES = 29, CASES = 11, CLASSES = 3, SOURCES = 4, ITERATIONS = 70 };
enum { PATIENCE = 5 }; /* questions answered before a stop */
static const double AGREEMENT = 1e-8;

/* A method, with spectra to fit and further cases to project. */
typedef struct {
    const Method *method;
    Matrix spectra, others, gram, cross;
    double squares[CASES], options[METHOD_MAX_OPTIONS];
    int labels[SAMPLES];
    int seed;
    Training train;
    Cases cases;
} Fixture;

static void fixture_free(Fixture *fixture)
{
    matrix_free(&fixture->spectra);
    matrix_free(&fixture->others);
    matrix_free(&fixture->gram);
    matrix_free(&fixture->cross);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fixture, fixture_free)

static bool has(const Fixture *fixture, unsigned traits)
{
    return (fixture->method->traits & traits) != 0;
}

/* Overlapping peaks and noise, on a binary grid so that inner products are exact in any order. */
static Matrix simulated_spectra(ptrdiff_t count, double offset)
{
    Error err = {0};
    Matrix spectra = {0};
    Rng rng = rng_named(count, "contract");
    assert_ok(matrix_alloc(&spectra, POINTS, count, &err));
    for (ptrdiff_t j = 0; j < count; j++) {
        double heights[CLASSES];
        for (int c = 0; c < CLASSES; c++)
            heights[c] = 0.3 * rng_uniform(&rng) + (j % CLASSES == c ? 0.1 : 0);
        for (int i = 0; i < POINTS; i++) {
            double value = offset + 0.08 * rng_uniform(&rng);
            for (int c = 0; c < CLASSES; c++)
                value += heights[c] / (1 + pow((i - 7 - 11 * c) / (2.0 + c), 2));
            matrix_column(&spectra, j)[i] = round(4096 * value) / 4096;
        }
    }
    return spectra;
}

static void fixture_init(Fixture *fixture, const Method *method)
{
    double offset = method->traits & SIGNED ? -0.06 : 0;
    *fixture = (Fixture){.method = method,
                         .spectra = simulated_spectra(SAMPLES, offset),
                         .others = simulated_spectra(CASES, offset)};
    for (int j = 0; j < SAMPLES; j++)
        fixture->labels[j] = j % CLASSES;
    for (int i = 0; method->options[i].name; i++)
        fixture->options[i] = method->options[i].fallback;
    fixture->train = (Training){.spectra = view_of(&fixture->spectra),
                                .labels = has(fixture, SUPERVISED) ? fixture->labels : NULL,
                                .class_count = has(fixture, SUPERVISED) ? CLASSES : 0,
                                .options = fixture->options,
                                .iterations = MIN(method->iterations, ITERATIONS)};
    fixture->cases = (Cases){.spectra = view_of(&fixture->others)};
}

/* Offers the inner products, and takes the spectra away if they suffice. */
static void offer_gram(Fixture *fixture)
{
    Error err = {0};
    View spectra = fixture->train.spectra, others = fixture->cases.spectra;
    assert_ok(dense_gram(spectra, &fixture->gram, &err));
    fixture->train.gram = view_of(&fixture->gram);
    if (!has(fixture, GRAM_SUFFICES))
        return;
    assert_ok(dense_product(spectra, TRANSPOSED, others, AS_IS, &fixture->cross, &err));
    for (int j = 0; j < CASES; j++)
        fixture->squares[j] = dense_dot(view_column(others, j), view_column(others, j), POINTS);
    fixture->cases.cross = view_of(&fixture->cross);
    fixture->cases.squares = fixture->squares;
    fixture->train.spectra.data = fixture->cases.spectra.data = NULL;
}

static bool try_fit(const Fixture *fixture, int k, Fit *fit, Error *err)
{
    Rng rng = rng_named(fixture->seed, "fit");
    return method_fit(fixture->method, &fixture->train, &(FitOrder){k, &rng, fit}, 1, err);
}

static Fit fitted(const Fixture *fixture, int k)
{
    Error err = {0};
    Fit fit = {0};
    assert_ok(try_fit(fixture, k, &fit, &err));
    return fit;
}

static Matrix projected(const Fixture *fixture, const Fit *fit, Cases cases, int k)
{
    Error err = {0};
    Matrix features = {0};
    assert_ok(fixture->method->transform(fit, &cases, k, &features, &err));
    assert_int_equal(features.cols, cases.spectra.cols);
    assert_true(fixture->method->count_noun || features.rows == k);
    for (ptrdiff_t j = 0; j < features.cols; j++)
        for (ptrdiff_t i = 0; i < features.rows; i++)
            assert_true(isfinite(matrix_column(&features, j)[i]));
    return features;
}

static Matrix features_of(const Fixture *fixture, int k)
{
    g_auto(Fit) fit = fitted(fixture, k);
    return projected(fixture, &fit, fixture->cases, k);
}

static double largest_magnitude(View values)
{
    double largest = 0;
    for (ptrdiff_t j = 0; j < values.cols; j++)
        for (ptrdiff_t i = 0; i < values.rows; i++)
            largest = fmax(largest, fabs(view_column(values, j)[i]));
    return largest;
}

/* Relative to the largest expected value, which must not be zero. */
static void assert_agree(View actual, View expected, double tolerance)
{
    double scale = largest_magnitude(expected);
    assert_true(scale > 0);
    assert_int_equal(actual.rows, expected.rows);
    assert_int_equal(actual.cols, expected.cols);
    for (ptrdiff_t j = 0; j < expected.cols; j++)
        for (ptrdiff_t i = 0; i < expected.rows; i++)
            assert_near(view_column(actual, j)[i], view_column(expected, j)[i], tolerance * scale);
}

/* The trial as it now stands gives the features of a fresh one. */
static void assert_features_unaffected(const Fixture *fixture, double tolerance)
{
    g_auto(Fixture) fresh = {0};
    fixture_init(&fresh, fixture->method);
    g_auto(Matrix) expected = features_of(&fresh, SOURCES), actual = features_of(fixture, SOURCES);
    assert_agree(view_of(&actual), view_of(&expected), tolerance);
}

static void describes_itself(Fixture *fixture)
{
    Error err = {0};
    const Method *method = fixture->method;
    assert_ptr_equal(method_find(method->name, &err), method);
    assert_true(*method->title && (*method->reference || !method_has_count(method))
                && method->version > 0);
    for (const MethodOption *option = method->options; option->name; option++) {
        assert_true(*option->help);
        assert_true(option->choices
                    || (option->low <= option->fallback && option->fallback <= option->high));
    }
    assert_ok(!method->check || method->check(fixture->options, &err));
    double small = method->cost(200, 100, 3, method->iterations);
    assert_true(small > 0 && method->cost(2000, 1000, 8, method->iterations) > small);
}

static void gives_the_same_bits_for_the_same_stream(Fixture *fixture)
{
    assert_features_unaffected(fixture, 0);
}

static void ignores_the_stream(Fixture *fixture)
{
    fixture->seed++;
    assert_features_unaffected(fixture, 0);
}

static void reads_labels_only_if_supervised(Fixture *fixture)
{
    g_auto(Matrix) before = features_of(fixture, SOURCES);
    for (int j = 0; j < SAMPLES; j++)
        fixture->labels[j] = j * CLASSES / SAMPLES;
    fixture->train.labels = fixture->labels;
    fixture->train.class_count = CLASSES;
    g_auto(Matrix) after = features_of(fixture, SOURCES);
    bool changed = memcmp(before.data, after.data, sizeof(double) * before.rows) != 0;
    assert_int_equal(changed, has(fixture, SUPERVISED));
}

static void serves_smaller_counts_from_one_fit(Fixture *fixture)
{
    g_auto(Fit) large = fitted(fixture, SOURCES);
    for (int k = 1; k < SOURCES; k++) {
        g_auto(Matrix) cut = projected(fixture, &large, fixture->cases, k),
                       own = features_of(fixture, k);
        assert_agree(view_of(&cut), view_of(&own), AGREEMENT);
    }
}

static void assert_companions_do_not_matter(const Fixture *fixture, const Fit *fit)
{
    static const int shuffled[] = {7, 2, 10, 2, 0, 9, 4};
    Error err = {0};
    View all = fixture->cases.spectra;
    g_auto(Matrix) together = projected(fixture, fit, fixture->cases, SOURCES);
    for (int count = 1; count <= (int)G_N_ELEMENTS(shuffled); count++) {
        g_auto(Matrix) some = {0}, expected = {0};
        assert_ok(matrix_gather(all, shuffled, count, &some, &err));
        assert_ok(matrix_gather(view_of(&together), shuffled, count, &expected, &err));
        g_auto(Matrix) apart = projected(fixture, fit, (Cases){.spectra = view_of(&some)}, SOURCES);
        assert_agree(view_of(&apart), view_of(&expected), 0);
    }
}

static void projects_a_case_alike_whatever_comes_with_it(Fixture *fixture)
{
    /* Off the grid, so that a changed order of summation shows. */
    for (int i = 0; i < POINTS * CASES; i++)
        fixture->others.data[i] *= G_PI / 3;
    g_auto(Fit) fit = fitted(fixture, SOURCES);
    assert_companions_do_not_matter(fixture, &fit);
    fit.non_negative = has(fixture, MIXES);
    assert_companions_do_not_matter(fixture, &fit);
}

static void projects_the_same_bits_when_rebuilt_from_its_parts(Fixture *fixture)
{
    Error err = {0};
    g_auto(Fit) fit = fitted(fixture, SOURCES), rebuilt = {0};
    g_auto(Matrix) expected = projected(fixture, &fit, fixture->cases, SOURCES);
    assert_ok(fit_init(&rebuilt, fit.components, &err));
    memcpy(rebuilt.options, fit.options, sizeof fit.options);
    for (guint p = fit.parts->len; p-- > 0;) {
        const FitPart *part = &g_array_index(fit.parts, FitPart, p);
        g_auto(Matrix) copy = {0};
        assert_ok(matrix_copy(view_of(&part->values), &copy, &err));
        fit_put(&rebuilt, part->name, &copy);
    }
    fit_free(&fit);
    matrix_free(&fixture->spectra);
    g_auto(Matrix) actual = projected(fixture, &rebuilt, fixture->cases, SOURCES);
    assert_agree(view_of(&actual), view_of(&expected), 0);
}

/* Up to each feature's sign, which may follow from sources that inner products do not show. */
static void agrees_with_and_without_a_gram_matrix(Fixture *fixture)
{
    g_auto(Matrix) expected = features_of(fixture, SOURCES);
    offer_gram(fixture);
    g_auto(Matrix) actual = features_of(fixture, SOURCES);
    for (int k = 0; has(fixture, GRAM_SUFFICES) && k < SOURCES; k++) {
        double sign = actual.data[k] * expected.data[k] < 0 ? -1 : 1;
        for (int j = 0; j < CASES; j++)
            matrix_column(&actual, j)[k] *= sign;
    }
    assert_agree(view_of(&actual), view_of(&expected), AGREEMENT);
}

/* The same values, off their alignment and with NaN between the columns. */
static View embedded(Matrix *values)
{
    Error err = {0};
    g_auto(Matrix) plain = matrix_steal(values);
    assert_ok(matrix_alloc(values, plain.rows + 5, plain.cols, &err));
    for (ptrdiff_t j = 0; j < plain.cols; j++)
        for (ptrdiff_t i = -1; i < values->rows - 1; i++)
            matrix_column(values, j)[i + 1] =
                i >= 0 && i < plain.rows ? matrix_column(&plain, j)[i] : NAN;
    return view_rows(view_of(values), 1, plain.rows);
}

static void reads_only_what_its_views_show(Fixture *fixture)
{
    fixture->train.spectra = embedded(&fixture->spectra);
    fixture->cases.spectra = embedded(&fixture->others);
    assert_features_unaffected(fixture, AGREEMENT);
}

static void leaves_its_inputs_unchanged(Fixture *fixture)
{
    g_auto(Fixture) untouched = {0};
    fixture_init(&untouched, fixture->method);
    g_auto(Matrix) from_spectra = features_of(fixture, SOURCES);
    offer_gram(fixture);
    offer_gram(&untouched);
    g_auto(Matrix) from_gram = features_of(fixture, SOURCES);
    assert_agree(view_of(&fixture->spectra), view_of(&untouched.spectra), 0);
    assert_agree(view_of(&fixture->others), view_of(&untouched.others), 0);
    assert_agree(view_of(&fixture->gram), view_of(&untouched.gram), 0);
    if (has(fixture, GRAM_SUFFICES))
        assert_agree(view_of(&fixture->cross), view_of(&untouched.cross), 0);
    assert_memory_equal(fixture->labels, untouched.labels, sizeof fixture->labels);
}

static void gives_unit_sources_and_non_negative_mixtures(Fixture *fixture)
{
    g_auto(Fit) fit = fitted(fixture, SOURCES);
    View sources = fit_part(&fit, "source");
    assert_true(sources.rows == POINTS && sources.cols == SOURCES);
    for (int k = 0; k < SOURCES; k++) {
        assert_near(dense_norm(view_column(sources, k), POINTS), 1, 1e-12);
        for (int i = 0; !has(fixture, SIGNED) && i < POINTS; i++)
            assert_true(view_column(sources, k)[i] >= 0);
    }
    fit.non_negative = true;
    g_auto(Matrix) mixtures = projected(fixture, &fit, fixture->cases, SOURCES);
    for (int j = 0; j < CASES; j++)
        for (int k = 0; k < SOURCES; k++)
            assert_true(matrix_column(&mixtures, j)[k] >= 0);
}

/* Fits, and projects new and training spectra; both check that all is finite. */
static void assert_stays_finite(Fixture *fixture)
{
    g_auto(Fit) fit = fitted(fixture, SOURCES);
    g_auto(Matrix) others = projected(fixture, &fit, fixture->cases, SOURCES);
    g_auto(Matrix) own =
        projected(fixture, &fit, (Cases){.spectra = fixture->train.spectra}, SOURCES);
}

static void keep_distinct_spectra(Fixture *fixture, int distinct)
{
    for (int j = distinct; j < SAMPLES; j++)
        memcpy(matrix_column(&fixture->spectra, j), matrix_column(&fixture->spectra, j % distinct),
               sizeof(double) * POINTS);
}

static void stays_finite_on_duplicates(Fixture *fixture)
{
    for (int distinct = SAMPLES / 2; distinct > 0; distinct /= 2) {
        keep_distinct_spectra(fixture, distinct);
        assert_stays_finite(fixture);
    }
}

static void stays_finite_on_empty_bins_and_spectra(Fixture *fixture)
{
    for (int j = 0; j < SAMPLES; j++)
        for (int i = 0; i < POINTS; i++)
            matrix_column(&fixture->spectra, j)[i] *= i % 3 && (i + j) % 4 && j != 5;
    memset(fixture->others.data, 0, sizeof(double) * POINTS);
    assert_stays_finite(fixture);
}

static void stays_finite_once_the_rank_is_exhausted(Fixture *fixture)
{
    keep_distinct_spectra(fixture, 1);
    for (int j = 0; j < SAMPLES; j++)
        for (int i = 0; i < POINTS; i++)
            matrix_column(&fixture->spectra, j)[i] *= 1 + j / 7.0;
    assert_stays_finite(fixture);
}

static void fits_or_refuses_as_many_sources_as_spectra(Fixture *fixture)
{
    for (int n = CLASSES; n <= 2 * CLASSES; n++) {
        Error err = {0};
        g_auto(Fit) fit = {0};
        fixture->train.spectra.cols = n;
        if (try_fit(fixture, n, &fit, &err)) {
            g_auto(Matrix) features = projected(fixture, &fit, fixture->cases, n);
        } else {
            assert_int_equal(err.code, ERROR_INPUT);
        }
    }
}

static void refuses_too_many_sources(Fixture *fixture)
{
    Error err = {0};
    g_auto(Fit) fit = {0};
    assert_false(
        try_fit(fixture, 1 + (fixture->method->count_noun ? POINTS : SAMPLES), &fit, &err));
    assert_int_equal(err.code, ERROR_INPUT);
    assert_non_null(strstr(err.message, fixture->method->name));
    assert_null(fit.parts);
}

/* A fit that asks only as it starts does not pass. */
static bool stop_after_a_while(void *user)
{
    int *questions = user;
    return ++*questions > PATIENCE;
}

static void stops_a_long_fit_when_asked(Fixture *fixture)
{
    Error err = {0};
    int questions = 0;
    Monitor monitor = {.stop = stop_after_a_while, .user = &questions};
    g_auto(Fit) fit = {0};
    fixture->train.monitor = &monitor;
    fixture->train.iterations = fixture->method->iterations ? 3000000 : 0;
    if (try_fit(fixture, SOURCES, &fit, &err)) {
        assert_true(questions <= PATIENCE);
        assert_true(!fixture->method->iterations
                    || matrix_column(&fit.diagnostics, SOURCES - 1)[CONVERGED] == 1);
    } else {
        assert_int_equal(err.code, ERROR_STOPPED);
        assert_null(fit.parts);
    }
}

/* A weighted sum of the features differs between two cases as the same sum over the points does. */
static void carries_weights_back_to_the_points(Fixture *fixture)
{
    Error err = {0};
    if (!fixture->method->back)
        return;
    g_auto(Fit) fit = fitted(fixture, SOURCES);
    g_auto(Matrix) features = projected(fixture, &fit, fixture->cases, SOURCES), on_points = {0};
    View weights = view_columns(view_of(&features), 2, 1), x = fixture->cases.spectra;
    assert_ok(fixture->method->back(&fit, weights, &on_points, &err));
    assert_near(dense_dot(on_points.data, view_column(x, 0), x.rows)
                    - dense_dot(on_points.data, view_column(x, 1), x.rows),
                dense_dot(weights.data, matrix_column(&features, 0), weights.rows)
                    - dense_dot(weights.data, matrix_column(&features, 1), weights.rows),
                1e-9);
}

typedef struct {
    const char *name;
    void (*check)(Fixture *fixture);
    unsigned traits; /* the methods that make it; 0 for all */
} Promise;

#define PROMISE(check, traits)                                                                     \
    {                                                                                              \
#check, check, traits                                                                      \
    }
static const Promise promises[] = {
    PROMISE(describes_itself, 0),
    PROMISE(gives_the_same_bits_for_the_same_stream, 0),
    PROMISE(ignores_the_stream, DETERMINISTIC),
    PROMISE(reads_labels_only_if_supervised, 0),
    PROMISE(serves_smaller_counts_from_one_fit, NESTED_IN_K),
    PROMISE(projects_a_case_alike_whatever_comes_with_it, 0),
    PROMISE(projects_the_same_bits_when_rebuilt_from_its_parts, 0),
    PROMISE(agrees_with_and_without_a_gram_matrix, USES_GRAM | GRAM_SUFFICES),
    PROMISE(reads_only_what_its_views_show, 0),
    PROMISE(leaves_its_inputs_unchanged, 0),
    PROMISE(gives_unit_sources_and_non_negative_mixtures, MIXES),
    PROMISE(stays_finite_on_duplicates, 0),
    PROMISE(stays_finite_on_empty_bins_and_spectra, 0),
    PROMISE(stays_finite_once_the_rank_is_exhausted, 0),
    PROMISE(fits_or_refuses_as_many_sources_as_spectra, 0),
    PROMISE(carries_weights_back_to_the_points, 0),
    PROMISE(refuses_too_many_sources, 0),
    PROMISE(stops_a_long_fit_when_asked, 0),
};

typedef struct {
    const Method *method;
    const Promise *promise;
} Pairing;

static void check_pairing(void **state)
{
    const Pairing *pairing = *state;
    g_auto(Fixture) fixture = {0};
    fixture_init(&fixture, pairing->method);
    pairing->promise->check(&fixture);
}

static int check_method(const Method *method)
{
    Pairing pairings[G_N_ELEMENTS(promises)];
    struct CMUnitTest tests[G_N_ELEMENTS(promises)];
    char names[G_N_ELEMENTS(promises)][100];
    size_t count = 0;
    for (size_t p = 0; p < G_N_ELEMENTS(promises); p++) {
        if (promises[p].traits && !(promises[p].traits & method->traits))
            continue;
        g_snprintf(names[p], sizeof names[p], "%s %s", method->name, promises[p].name);
        pairings[p] = (Pairing){method, &promises[p]};
        tests[count++] = (struct CMUnitTest){names[p], check_pairing, NULL, NULL, &pairings[p]};
    }
    return _cmocka_run_group_tests(method->name, tests, count, NULL, NULL);
}

int main(void)
{
    int failures = 0;
    G_GNUC_UNUSED g_auto(LibraryUse) use = libraries_enter();
    for (int m = 0; methods[m]; m++)
        failures += check_method(methods[m]);
    return failures != 0;
}
