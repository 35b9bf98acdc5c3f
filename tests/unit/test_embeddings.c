#include "support/unit.h"

#include "core/libraries.h"
#include "linalg/dense.h"
#include "linalg/graph.h"
#include "methods/method.h"

enum { POINTS = 90, TRAINING = 70, CASES = 85, SOURCES = 3 };

static const Method *const embeddings[] = {&method_pca, &method_ica, &method_isomap,
                                           &method_diffusion_map, &method_umap};

/* Noisy mixtures of three smooth shapes. */
static Matrix mixtures(void)
{
    Error err = {0};
    Matrix x = {0};
    assert_ok(matrix_alloc(&x, POINTS, CASES, &err));
    Rng rng = rng_named(1, "mixtures");
    for (int j = 0; j < CASES; j++)
        for (int shape = 1; shape <= 3; shape++) {
            double amount = -log(rng_uniform(&rng)) / shape;
            for (int i = 0; i < POINTS; i++)
                matrix_column(&x, j)[i] += amount * sin(0.1 * shape * i) + 0.01 * rng_normal(&rng);
        }
    return x;
}

static Fit fitted(const Method *method, View spectra, View gram)
{
    Error err = {0};
    double options[METHOD_MAX_OPTIONS] = {0};
    for (int i = 0; method->options[i].name; i++)
        options[i] = method->options[i].fallback;
    Training train = {.spectra = spectra,
                      .gram = gram,
                      .options = options,
                      .iterations = MIN(method->iterations, 50)};
    Fit fit = {0};
    assert_ok(method_fit(method, &train, &(FitOrder){SOURCES, &(Rng){1}, &fit}, 1, &err));
    return fit;
}

/* The features of every spectrum, from a fit that sees either spectra or inner products. */
static Matrix features_of(const Method *method, View x, bool from_gram)
{
    Error err = {0};
    g_auto(Matrix) gram = {0};
    assert_ok(dense_gram(x, &gram, &err));
    double squares[CASES];
    for (int j = 0; j < CASES; j++)
        squares[j] = matrix_column(&gram, j)[j];
    Cases cases = {.spectra = x};
    if (from_gram)
        cases = (Cases){{NULL, POINTS, CASES, 0},
                        .cross = view_rows(view_of(&gram), 0, TRAINING),
                        .squares = squares};
    View training = cases.spectra, products = cases.cross;
    training.cols = products.cols = TRAINING;
    g_auto(Fit) fit = fitted(method, training, products);
    Matrix features = {0};
    assert_ok(method->transform(&fit, &cases, SOURCES, &features, &err));
    return features;
}

UNIT_TEST(inner_products_give_the_features_that_spectra_give)
{
    g_auto(Matrix) x = mixtures();
    for (size_t m = 0; m < G_N_ELEMENTS(embeddings); m++) {
        if (!(embeddings[m]->traits & DETERMINISTIC))
            continue;
        g_auto(Matrix) a = features_of(embeddings[m], view_of(&x), false);
        g_auto(Matrix) b = features_of(embeddings[m], view_of(&x), true);
        for (int i = 0; i < SOURCES * CASES; i++) {
            double sign = copysign(1, a.data[i % SOURCES] * b.data[i % SOURCES]);
            assert_near(sign * b.data[i], a.data[i], 1e-9);
        }
    }
}

UNIT_TEST(a_model_with_a_part_cut_short_is_refused)
{
    g_auto(Matrix) x = mixtures();
    Cases cases = {.spectra = view_columns(view_of(&x), TRAINING, 1)};
    for (size_t m = 0; m < G_N_ELEMENTS(embeddings); m++) {
        const Method *method = embeddings[m];
        g_auto(Fit) fit = fitted(method, view_columns(view_of(&x), 0, TRAINING), (View){0});
        for (guint p = 0; p < fit.parts->len; p++) {
            FitPart *part = &g_array_index(fit.parts, FitPart, p);
            bool only_shown = g_str_equal(part->name, method == &method_ica    ? "source"
                                                      : method == &method_umap ? "edges"
                                                                               : "");
            Error err = {0};
            g_auto(Matrix) features = {0};
            part->values.rows--;
            assert_int_equal(method->transform(&fit, &cases, SOURCES, &features, &err), only_shown);
            part->values.rows++;
        }
    }
}

UNIT_TEST(an_isomap_edge_to_nowhere_is_refused)
{
    Error err = {0};
    g_auto(Matrix) x = mixtures(), features = {0};
    g_auto(Fit) fit = fitted(&method_isomap, view_columns(view_of(&x), 0, TRAINING), (View){0});
    ((double *)fit_part(&fit, "edges").data)[EDGE_TO] = TRAINING;
    assert_false(
        method_isomap.transform(&fit, &(Cases){.spectra = view_of(&x)}, 1, &features, &err));
    assert_string_equal(err.message, "the model's edge 1 is impossible");
}

int main(void)
{
    G_GNUC_UNUSED g_auto(LibraryUse) use = libraries_enter();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inner_products_give_the_features_that_spectra_give),
        cmocka_unit_test(a_model_with_a_part_cut_short_is_refused),
        cmocka_unit_test(an_isomap_edge_to_nowhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
