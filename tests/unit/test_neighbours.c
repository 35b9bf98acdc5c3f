#include "support/unit.h"

#include "core/rng.h"
#include "kernels/cross.h"
#include "kernels/elementary.h"
#include "linalg/dense.h"
#include "linalg/geodesic.h"
#include "linalg/laplacian.h"
#include "linalg/quiet_points.h"

static Matrix random_matrix(int rows, int cols)
{
    Error err = {0};
    Matrix x = {0};
    assert_ok(matrix_alloc(&x, rows, cols, &err));
    Rng rng = rng_named(rows, "%d", cols);
    for (int i = 0; i < rows * cols; i++)
        x.data[i] = rng_normal(&rng);
    return x;
}

UNIT_TEST(an_inner_product_has_the_same_bits_wherever_it_falls)
{
    Error err = {0};
    g_auto(Matrix) x = random_matrix(213, 419), gram = {0}, part = {0};
    assert_ok(cross(view_of(&x), view_of(&x), NULL, NULL, &gram, &err));
    assert_ok(cross(view_of(&x), view_columns(view_of(&x), 5, 27), NULL, NULL, &part, &err));
    for (int j = 0; j < 27; j++)
        for (int i = 0; i < 419; i++) {
            double expected = 0;
            for (int p = 0; p < 213; p++)
                expected += matrix_column(&x, i)[p] * matrix_column(&x, j + 5)[p];
            assert_near(matrix_column(&part, j)[i], expected, 1e-11);
            assert_near(matrix_column(&gram, j + 5)[i], matrix_column(&part, j)[i], 0);
        }
}

UNIT_TEST(exp_and_tanh_match_the_c_library)
{
    enum { COUNT = 1003 };
    double x[COUNT], e[COUNT], t[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = e[i] = t[i] = pow((i - 500) / 60., 3);
    DISPATCH(exp_each)(e, COUNT);
    DISPATCH(tanh_each)(t, COUNT);
    for (int i = 0; i < COUNT; i++) {
        assert_near(e[i], x[i] < -300 ? 0 : exp(x[i]), 5e-16 * e[i]);
        assert_near(t[i], tanh(x[i]), 5e-16);
    }
}

UNIT_TEST(ties_go_to_the_lowest_index_despite_rounding)
{
    enum { COUNT = 100 };
    Error err = {0};
    double line[COUNT], squares[COUNT];
    for (int i = 0; i < COUNT; i++) {
        line[i] = 3.3 + 0.1 * i; /* equal steps, which no double holds exactly */
        squares[i] = line[i] * line[i];
    }
    View x = {line, 1, COUNT, 1};
    Distances distances = {METRIC_SQUARED_EUCLIDEAN, x, x, squares, squares, {0}, NULL, NULL};
    g_auto(Neighbours) found = {0};
    assert_ok(neighbours_find_others(&distances, NULL, 3, &found, &err));
    for (int i = 2; i < COUNT - 1; i++) {
        const int expected[] = {i - 2, i - 1, i + 1};
        assert_memory_equal(neighbours_of(&found, i), expected, sizeof expected);
    }
}

UNIT_TEST(a_pair_on_its_own_has_the_bits_of_the_whole_matrix)
{
    Error err = {0};
    g_auto(Matrix) x = random_matrix(3457, 5), gram = {0};
    assert_ok(cross(view_of(&x), view_of(&x), NULL, NULL, &gram, &err));
    for (int i = 0; i < 25; i++)
        assert_near(
            DISPATCH(cross_pair)(matrix_column(&x, i / 5), matrix_column(&x, i % 5), x.rows),
            gram.data[i], 0);
}

/* The neighbours, and the links that join their graph's pieces. */
static void search_and_join(const Distances *distances, Neighbours *found, Matrix *edges)
{
    Error err = {0};
    int pieces = 0;
    assert_ok(neighbours_find_others(distances, NULL, 2, found, &err));
    assert_ok(graph_list_edges(NULL, found, 0, (int)distances->targets.cols, edges, &err));
    assert_ok(geodesic_join(distances, NULL, edges, &pieces, &err));
    assert_true(pieces > 1);
}

/* Groups of spectra that differ by `spread`, far below what floats can tell. All but the first 40
 * points vary by `quiet` times as much. Returns whether the search kept to the bounds until its
 * end. */
static bool assert_bounds_find_the_exact_neighbours(Metric metric, int groups, int members,
                                                    double spread, double quiet)
{
    enum { POINTS = 430, COUNT = 810 };
    Error err = {0};
    g_auto(Matrix) x = random_matrix(POINTS, COUNT), exact = {0}, edges = {0}, expected_edges = {0};
    for (int i = 0; i < POINTS * COUNT; i++)
        x.data[i] = 3 + (i % POINTS < 40 ? 1 : quiet) * x.data[i];
    for (int j = groups; j < groups * members; j++)
        for (int i = 0; i < POINTS; i++)
            matrix_column(&x, j)[i] =
                matrix_column(&x, j % groups)[i] + spread * matrix_column(&x, j)[i];
    double squares[COUNT], unused[COUNT];
    View spectra = view_of(&x);
    DISPATCH(cross_summarise)(spectra, squares, unused);
    BoundedGram bounds = {0};
    assert_ok(cross(spectra, spectra, NULL, NULL, &exact, &err));
    assert_ok(bounded_gram_init(spectra, 2, NULL, &bounds, &err));
    assert_false(bounded_gram_is_exact(&bounds));
    for (int i = 0; i < COUNT * COUNT; i++)
        assert_true(bounds.products.data[i] > exact.data[i]
                    && bounds.products.data[i] < exact.data[i] + 1);

    g_auto(Neighbours) found = {0}, expected = {0};
    search_and_join(
        &(Distances){metric, spectra, spectra, squares, squares, view_of(&exact), NULL, NULL},
        &expected, &expected_edges);
    search_and_join(&(Distances){metric, spectra, spectra, squares, squares,
                                 view_of(&bounds.products), NULL, &bounds},
                    &found, &edges);
    assert_memory_equal(found.index, expected.index, sizeof(int) * 2 * COUNT);
    assert_int_equal(edges.cols, expected_edges.cols);
    assert_memory_equal(edges.data, expected_edges.data, sizeof(double) * EDGE_ROWS * edges.cols);
    matrix_free(&bounds.products);
    return !bounded_gram_is_exact(&bounds);
}

UNIT_TEST(neighbours_found_in_floats_are_those_of_doubles_even_among_near_ties)
{
    assert_true(assert_bounds_find_the_exact_neighbours(METRIC_SQUARED_EUCLIDEAN, 20, 6, 1e-4, 1));
    assert_true(assert_bounds_find_the_exact_neighbours(METRIC_COSINE, 20, 6, 1e-4, 1));
    assert_false(
        assert_bounds_find_the_exact_neighbours(METRIC_SQUARED_EUCLIDEAN, 3, 270, 1e-4, 1));
}

UNIT_TEST(neighbours_found_without_the_quiet_points_are_those_of_all_points)
{
    assert_true(
        assert_bounds_find_the_exact_neighbours(METRIC_SQUARED_EUCLIDEAN, 20, 6, 1e-4, 0.003));
    assert_true(assert_bounds_find_the_exact_neighbours(METRIC_COSINE, 20, 6, 1e-4, 0.003));
}

UNIT_TEST(only_points_that_vary_little_are_quiet)
{
    enum { POINTS = 100, LOUD = 30, COUNT = 300 };
    Error err = {0};
    double mean[POINTS] = {0}, quiet[COUNT] = {0};
    g_auto(Matrix) x = random_matrix(POINTS, COUNT), loud = {0};
    assert_ok(quiet_points_split(view_of(&x), mean, 2, 1, &loud, quiet, &err));
    assert_null(loud.data);
    for (int i = 0; i < POINTS * COUNT; i++)
        x.data[i] *= i % POINTS < LOUD ? 1 : 1e-4;
    assert_ok(quiet_points_split(view_of(&x), mean, 2, 1, &loud, quiet, &err));
    assert_in_range(loud.rows, LOUD - 2, LOUD); /* the gap has room for a loud point or two */
    for (int j = 0; j < COUNT; j++)
        assert_near(hypot(quiet[j], dense_norm(matrix_column(&loud, j), loud.rows)),
                    dense_norm(matrix_column(&x, j), POINTS), 1e-13);
}

enum { NODES = 45 };

static void compare_with_floyd(void *context, int origin, double *distances)
{
    double(*shortest)[NODES] = context;
    for (int v = 0; v < NODES; v++)
        assert_near(distances[v], shortest[origin][v], 1e-13);
    shortest[origin][origin] = -1; /* marks the visit */
}

UNIT_TEST(geodesics_are_those_of_floyd_and_warshall)
{
    Error err = {0};
    Rng rng = rng_named(1, "edges");
    double shortest[NODES][NODES], edges[2 * NODES][EDGE_ROWS];
    for (int i = 0; i < NODES * NODES; i++)
        shortest[i / NODES][i % NODES] = i / NODES == i % NODES ? 0 : INFINITY;
    for (int e = 0; e < 2 * NODES; e++) {
        int a = e % NODES, b = e < NODES ? (a + 7) % NODES : rng_below(&rng, NODES);
        edges[e][EDGE_FROM] = a;
        edges[e][EDGE_TO] = b;
        edges[e][EDGE_WEIGHT] = e % 9 ? rng_uniform(&rng) : 0;
        shortest[a][b] = shortest[b][a] = fmin(shortest[a][b], edges[e][EDGE_WEIGHT]);
    }
    for (int via = 0; via < NODES; via++)
        for (int a = 0; a < NODES; a++)
            for (int b = 0; b < NODES; b++)
                shortest[a][b] = fmin(shortest[a][b], shortest[a][via] + shortest[via][b]);
    g_auto(Neighbours) entries = {0};
    assert_ok(neighbours_alloc(&entries, 1, NODES, &err));
    for (int v = 0; v < NODES; v++)
        entries.index[v] = v;
    View list = {edges[0], EDGE_ROWS, 2 * NODES, EDGE_ROWS};
    assert_ok(geodesic_scan(NODES, list, &entries, NULL, compare_with_floyd, shortest, &err));
    for (int v = 0; v < NODES; v++)
        assert_near(shortest[v][v], -1, 0);
}

/* A hypercube's Laplacian has the eigenvalue 2w for the edges of weight w along each axis. */
static Modes hypercube_modes(int axes, double weakest)
{
    Error err = {0};
    int n = 1 << axes;
    g_auto(Matrix) edges = {0}, scale = {0};
    assert_ok(matrix_alloc(&edges, EDGE_ROWS, n * axes, &err) && matrix_alloc(&scale, n, 1, &err));
    for (int e = 0; e < n * axes; e++) {
        double *edge = matrix_column(&edges, e);
        edge[EDGE_FROM] = e % n;
        edge[EDGE_TO] = (e % n) ^ (1 << (e / n));
        edge[EDGE_WEIGHT] = e < n ? weakest : e < 2 * n ? 0.5 : 1;
        scale.data[e % n] = 1;
    }
    g_auto(Graph) graph = {0};
    Modes modes = {0};
    assert_ok(graph_from_edges(n, view_of(&edges), &graph, &err)
              && laplacian_modes(&graph, scale.data, 2, 1e-10, NULL, &modes, &err));
    return modes;
}

UNIT_TEST(a_weak_link_keeps_its_digits_until_it_counts_as_none)
{
    for (int axes = 6; axes <= 11; axes += 5) { /* the larger is solved without a factor */
        g_auto(Modes) weak = hypercube_modes(axes, 1e-9), none = hypercube_modes(axes, 1e-10);
        assert_int_equal(weak.pieces, 1);
        assert_near(weak.values.data[0], 2e-9, 1e-20);
        assert_near(weak.values.data[1], 1, 1e-13);
        assert_int_equal(none.pieces, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inner_product_has_the_same_bits_wherever_it_falls),
        cmocka_unit_test(exp_and_tanh_match_the_c_library),
        cmocka_unit_test(ties_go_to_the_lowest_index_despite_rounding),
        cmocka_unit_test(a_pair_on_its_own_has_the_bits_of_the_whole_matrix),
        cmocka_unit_test(neighbours_found_in_floats_are_those_of_doubles_even_among_near_ties),
        cmocka_unit_test(neighbours_found_without_the_quiet_points_are_those_of_all_points),
        cmocka_unit_test(only_points_that_vary_little_are_quiet),
        cmocka_unit_test(geodesics_are_those_of_floyd_and_warshall),
        cmocka_unit_test(a_weak_link_keeps_its_digits_until_it_counts_as_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
