/* Spectra whose points are named features. */
#include "analysis/report/common/common.h"

enum { MOST_SHOWN = 30, ROW_HEIGHT = 16, NAMED_PER_SOURCE = 3 };

const char *feature_name(const Report *report, int point)
{
    const SpectralAxis *spectral = &report->spectral;
    const char *name = TEXT(spectral->names, point);
    /* MZmine and MS-DIAL only number their features. */
    bool numbered = g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT64, NULL, NULL);
    return numbered && g_str_equal(spectral->units, "m/z") ? page_format(
               report->page, "%s (m/z %s)", name, number_fixed(spectral->values[point], 4).text)
                                                           : name;
}

/* Fills `chosen` with the places of up to `most` values, largest magnitude first; zeros are left
 * out. */
static int choose_largest(const double *values, int count, int most, int *chosen)
{
    int taken = 0;
    for (int i = 0; i < count; i++) {
        if (!(fabs(values[i]) > (taken < most ? 0 : fabs(values[chosen[most - 1]]))))
            continue;
        int place = taken < most ? taken++ : most - 1;
        for (; place > 0 && fabs(values[chosen[place - 1]]) < fabs(values[i]); place--)
            chosen[place] = chosen[place - 1];
        chosen[place] = i;
    }
    return taken;
}

const char *largest_features(const Report *report, const double *values, double room)
{
    int chosen[NAMED_PER_SOURCE];
    int count = report->spectral.names
                    ? choose_largest(values, report->spectral.points, NAMED_PER_SOURCE, chosen)
                    : 0;
    const char *text = "";
    for (int i = 0; i < count; i++) {
        const char *more = page_format(report->page, "%s%s%s", text, i ? "; " : "",
                                       feature_name(report, chosen[i]));
        if (i && svg_text_width(more, FONT_SMALL) > room)
            break;
        text = more;
    }
    return text;
}

static void draw_means(const Report *report, const int *chosen, int count)
{
    const char *names[MOST_SHOWN];
    double x[MOST_SHOWN], y[MOST_SHOWN];
    PlotAxis across = {
        .label = "Mean intensity (a.u.)", .span = {0, 0}, .pad = 0.03, .ruled = true};
    for (int i = 0; i < count; i++) {
        names[i] = feature_name(report, chosen[i]);
        y[i] = i;
        for (int c = 0; c < report->classes; c++)
            span_add(&across.span, NUMBER(report->class_mean, c, chosen[i]));
    }
    Figure *figure =
        figure_new((FigureLayout){.height = ROW_HEIGHT * MAX(count, 3),
                                  .x = across,
                                  .y = {.names = names, .count = count, .ruled = true}});
    Panel panel = figure_panel(figure, NULL);
    for (int place = 0; place < MIN(report->classes, STYLE_COUNT); place++) {
        int c = report->class_order[place];
        for (int i = 0; i < count; i++)
            x[i] = NUMBER(report->class_mean, c, chosen[i]);
        panel_points(&panel, x, y, count, style_of(PALETTE_CLASS, c));
        figure_key(figure, class_name(report, c), style_of(PALETTE_CLASS, c), false);
    }
    page_figure(
        report->page, figure, "features",
        "Each class’s mean after preprocessing, for the %s whose means lie furthest apart. "
        "This describes the cohort, and is no test. All features are in tables/features.csv.",
        counted(report, count, "feature"));
}

void add_feature_means(const Report *report)
{
    static const Column columns[] = {{"feature", NULL, CELL_TEXT, false},
                                     {"position", NULL, CELL_REAL, false},
                                     {"class", NULL, CELL_TEXT, false},
                                     {"mean", NULL, CELL_SIGNIFICANT, false},
                                     {0}};
    const SpectralAxis *spectral = &report->spectral;
    Table *table = table_new("features", columns);
    g_autofree double *ranges = g_new(double, spectral->points + 1);
    for (int i = 0; i < spectral->points; i++) {
        Span span = SPAN_EMPTY;
        for (int place = 0; place < report->classes; place++) {
            int c = report->class_order[place];
            span_add(&span, NUMBER(report->class_mean, c, i));
            table_text(table, TEXT(spectral->names, i));
            table_number(table, spectral->values[i]);
            table_text(table, class_name(report, c));
            table_number(table, NUMBER(report->class_mean, c, i));
        }
        ranges[i] = fmax(span.high - span.low, 0);
    }
    page_table_file(report->page, table);
    int chosen[MOST_SHOWN], count = choose_largest(ranges, spectral->points, MOST_SHOWN, chosen);
    if (count)
        draw_means(report, chosen, count);
}
