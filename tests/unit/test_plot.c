#include <string.h>

#include "analysis/plot/figure.h"
#include "analysis/report/common/measures.h"
#include "tests/unit/support/unit.h"

UNIT_TEST(a_p_value_is_never_printed_as_zero)
{
    assert_string_equal(number_p(0.31818).text, "0.318");
    assert_string_equal(number_p(0.0051572).text, "0.0052");
    assert_string_equal(number_p(1.16138e-05).text, "1.2×10⁻⁵");
    assert_string_equal(number_p(3e-120).text, "3.0×10⁻¹²⁰");
    assert_string_equal(number_p(0).text, "<10⁻³⁰⁰");
    assert_string_equal(number_p(NAN).text, "undefined");
}

UNIT_TEST(a_number_that_rounds_to_zero_has_no_sign)
{
    assert_string_equal(number_fixed(-0.0004, 3).text, "0.000");
    assert_string_equal(number_fixed(-0.0006, 3).text, "−0.001");
    assert_string_equal(number_fixed(-1e300, 3).text, "−1.00×10³⁰⁰");
}

UNIT_TEST(ticks_are_round_numbers)
{
    Ticks ticks = axis_ticks(&(PlotAxis){.span = {-0.03, 0.31}}, 4);
    const char *expected[] = {"0", "0.1", "0.2", "0.3"};
    assert_int_equal(ticks.count, G_N_ELEMENTS(expected));
    for (int i = 0; i < ticks.count; i++)
        assert_string_equal(ticks.label[i].text, expected[i]);
}

UNIT_TEST(any_span_gets_distinct_ticks_within_its_limits)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        double low =
            g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -30, 30));
        double width = trial % 10 ? fabs(low) * pow(10, g_rand_double_range(random, -6, 3)) : 0;
        PlotAxis axis = {.span = {low, low + width}, .pad = 0.05};
        Span limits = axis_limits(&axis);
        Ticks ticks = axis_ticks(&axis, g_rand_int_range(random, 1, 10));
        double slack = 1e-6 * (limits.high - limits.low);
        assert_in_range(ticks.count, 2, 11);
        assert_true(ticks.at[0] >= limits.low - slack);
        assert_true(ticks.at[ticks.count - 1] <= limits.high + slack);
        for (int i = 1; i < ticks.count; i++)
            assert_string_not_equal(ticks.label[i].text, ticks.label[i - 1].text);
    }
}

UNIT_TEST(a_reversed_axis_runs_from_right_to_left)
{
    g_autoptr(Figure) figure = figure_new(
        (FigureLayout){.x = {.span = {0.5, 4.2}, .reversed = true}, .y = {.span = {0, 1}}});
    Panel panel = figure_panel(figure, NULL);
    assert_near(panel_point(&panel, 4.2, 1).x, panel.box.left, 1e-9);
    assert_near(panel_point(&panel, 0.5, 1).x, panel.box.left + panel.box.width, 1e-9);
    assert_near(panel_point(&panel, 4.2, 1).y, panel.box.top, 1e-9);
}

UNIT_TEST(thinning_a_line_keeps_a_peak_one_point_wide)
{
    enum { POINTS = 10000 };
    static double x[POINTS], y[POINTS];
    for (int i = 0; i < POINTS; i++)
        x[i] = i;
    y[5003] = 1;
    g_autoptr(GString) svg = g_string_new(NULL);
    Panel panel = {svg, {0, 0, 100, 77}, {0, POINTS}, {0, 1}};
    panel_line(&panel, x, y, POINTS, (Style){0});
    assert_non_null(strstr(svg->str, "-77"));
    assert_true(svg->len < 1000);
}

UNIT_TEST(a_missing_point_breaks_a_line)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    svg_line(svg, (Point[]){{1, 2}, {3.5, 1}, {NAN, 0}, {4, 4}, {4, 3.9}}, 5, (Style){0});
    assert_true(g_str_has_prefix(svg->str, "<path d=\"m1 2 2.5-1m.5 3 0-.1\""));
}

UNIT_TEST(no_two_of_the_first_styles_are_alike)
{
    for (Palette palette = PALETTE_CLASS; palette <= PALETTE_SITE; palette++)
        for (int i = 0; i < STYLE_COUNT; i++)
            for (int j = 0; j < i; j++) {
                Style a = style_of(palette, i), b = style_of(palette, j);
                assert_true(a.colour != b.colour || a.marker != b.marker);
            }
}

UNIT_TEST(wilsons_interval_has_width_even_without_errors)
{
    /* With every unit right, the lower limit is n / (n + z^2). */
    Estimate all = wilson_interval(1, 20), half = wilson_interval(0.5, 100);
    assert_near(all.low, 20 / (20 + 1.959963984540054 * 1.959963984540054), 1e-12);
    assert_near(all.high, 1, 1e-12);
    assert_near(half.low, 0.403832, 1e-6);
    assert_near(half.high, 0.596168, 1e-6);
}

UNIT_TEST(the_area_under_a_roc_curve_counts_ties_as_halves)
{
    /* Of the six pairs, the positive is above in three and tied in one. */
    Scored cases[] = {{1, false}, {3, true}, {2, false}, {2, true}, {0, true}};
    double x[6], y[6], area = 0;
    int length = roc_curve(cases, 5, x, y);
    for (int i = 1; i < length; i++)
        area += (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2;
    assert_near(area, 3.5 / 6, 1e-15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_p_value_is_never_printed_as_zero),
        cmocka_unit_test(a_number_that_rounds_to_zero_has_no_sign),
        cmocka_unit_test(ticks_are_round_numbers),
        cmocka_unit_test(any_span_gets_distinct_ticks_within_its_limits),
        cmocka_unit_test(a_reversed_axis_runs_from_right_to_left),
        cmocka_unit_test(thinning_a_line_keeps_a_peak_one_point_wide),
        cmocka_unit_test(a_missing_point_breaks_a_line),
        cmocka_unit_test(no_two_of_the_first_styles_are_alike),
        cmocka_unit_test(wilsons_interval_has_width_even_without_errors),
        cmocka_unit_test(the_area_under_a_roc_curve_counts_ties_as_halves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
