/* Zhvansky's similarity matrices. */

#include "analysis/report/explore/exploration.h"

/* More boundaries than this would hide the matrix. */
enum { MOST_BOUNDARIES = 40, BAND = 7 };

typedef struct {
    const ExplorationReport *exploration;
    const Variable *orders, *groups, *starts, *matrices, *raw;
    int side; /* blocks along a matrix */
} Matrices;

static const float *matrix_of(const Matrices *all, int method, int count, int order)
{
    return method == RAW ? all->raw->floats + AT(all->raw, order)
                         : all->matrices->floats + AT(all->matrices, method, count, order);
}

static Span colour_span(const Matrices *all, int method, int count)
{
    Span span = SPAN_EMPTY;
    for (int order = 0; order < variable_length(all->orders, 0); order++) {
        const float *values = matrix_of(all, method, count, order);
        for (ptrdiff_t i = 0; i < (ptrdiff_t)all->side * all->side; i++)
            span_add(&span, values[i]);
    }
    /* Rounded outwards, so that the ends of the colour bar tend to fall on ticks. */
    double step = span.high - span.low > 0.5 ? 0.1 : 0.01;
    return axis_limits(&(PlotAxis){
        .span = {floor(span.low / step + 1e-4) * step, ceil(span.high / step - 1e-4) * step}});
}

/* Where a position falls along the axis, on which blocks are equally wide. */
static double along(const Matrices *all, int position)
{
    int samples = all->exploration->report->samples, block = 0;
    while (block + 1 < all->side && INDEX(all->starts, block + 1) <= position)
        block++;
    double start = NUMBER(all->starts, block);
    double end = block + 1 < all->side ? NUMBER(all->starts, block + 1) : samples;
    return (block + (position - start) / (end - start)) * samples / all->side;
}

static int end_of_group(const Matrices *all, int order, int start)
{
    int end = start + 1;
    while (end < all->exploration->report->samples
           && g_str_equal(TEXT(all->groups, order, end), TEXT(all->groups, order, start)))
        end++;
    return end;
}

static bool has_boundaries(const Matrices *all, int order)
{
    int count = 0;
    for (int start = 0; start < all->exploration->report->samples; count++)
        start = end_of_group(all, order, start);
    return count > 1 && count <= MOST_BOUNDARIES;
}

/* Enters the class in the legend, and returns its colour. */
static Colour key_class(const Matrices *all, Figure *figure, const char *name)
{
    const Report *report = all->exploration->report;
    Style style = {.colour = MUTED, .marker = MARKER_SQUARE};
    for (int c = 0; c < report->classes; c++)
        if (g_str_equal(class_name(report, c), name))
            style.colour = style_of(PALETTE_CLASS, c).colour;
    figure_key(figure, label_text(name), style, false);
    return style.colour;
}

static void draw_boundaries(const Matrices *all, Figure *figure, const Panel *panel, int order)
{
    Style line = {.colour = PAPER, .weight = 0.6};
    for (int start = 0, group = 0, end; start < all->exploration->report->samples;
         start = end, group++) {
        end = end_of_group(all, order, start);
        Span extent = {along(all, start), along(all, end)};
        if (start) {
            panel_rule_x(panel, extent.low, line);
            panel_rule_y(panel, extent.low, line);
        }
        Colour colour = g_str_equal(TEXT(all->orders, order), "class")
                            ? key_class(all, figure, TEXT(all->groups, order, start))
                        : group % 2 ? FAINT
                                    : MUTED;
        double left = panel_point(panel, extent.low, 0).x,
               right = panel_point(panel, extent.high, 0).x;
        svg_box(panel->svg, (Box){left, panel->box.top - BAND, right - left, BAND - 2},
                (Style){.colour = colour});
    }
}

static void add_figure(const Matrices *all, int method, int count)
{
    const ExplorationReport *exploration = all->exploration;
    Page *page = exploration->page;
    int orders = variable_length(all->orders, 0);
    PlotAxis x = {
        .label = "Spectrum, in order", .span = {0, exploration->report->samples}, .whole = true};
    PlotAxis y = x;
    y.reversed = true;
    Figure *figure = figure_new((FigureLayout){.panels = orders,
                                               .columns = 2,
                                               .width = orders > 1 ? 640 : FIGURE_WIDTH / 2,
                                               .headroom = BAND,
                                               .titled = true,
                                               .x = x,
                                               .y = y});
    const char *title = embedding_title(exploration, method, count);
    Span span = colour_span(all, method, count);
    for (int order = 0; order < orders; order++) {
        const char *name = TEXT(all->orders, order);
        Panel panel =
            figure_panel(figure, page_format(page, "%s, %s%s", title,
                                             g_str_equal(name, "input") ? "as " : "by ", name));
        panel_image(&panel, matrix_of(all, method, count, order), all->side, all->side, span,
                    RAMP_VIRIDIS);
        if (has_boundaries(all, order))
            draw_boundaries(all, figure, &panel, order);
    }

    figure_colour_bar(figure, page_format(page, "Similarity (%s)", exploration->similarity), span,
                      RAMP_VIRIDIS);
    page_figure(page, figure, page_format(page, "similarity %s", title),
                "%s: the similarity of every pair of spectra.", title);
}

void similarity_section(const ExplorationReport *exploration)
{
    const Report *report = exploration->report;
    Reader file = exploration->file;
    Matrices all = {exploration,
                    read_needed(file, "order", TYPE_TEXT, "order"),
                    read_needed(file, "order_group", TYPE_TEXT, "order position"),
                    read_needed(file, "block_start", TYPE_INT, "row"),
                    read_needed(file, "similarity", TYPE_FLOAT, PER_EMBEDDING " order row column"),
                    read_needed(file, "raw_similarity", TYPE_FLOAT, "order row column"),
                    0};
    all.side = variable_length(all.raw, 1);
    if (file.fault->code != SPECTRIAL_OK)
        return;
    if (!all.raw->size || all.side != variable_length(all.raw, 2)) {
        error_record(file.fault, ERROR_INPUT, "the similarity matrices are empty or not square");
        return;
    }
    page_section(report->page, "similarity", "Similarity matrices");
    page_markup(report->page,
                "<p>A bright block on the diagonal is a group of spectra that are alike. White "
                "lines divide the groups that a matrix is ordered by, where there are at most %d. "
                "Each figure has its own colour scale.%s</p>\n",
                MOST_BOUNDARIES,
                all.side < report->samples
                    ? page_format(report->page,
                                  " Each of the %d × %d cells is a mean over "
                                  "neighbouring spectra.",
                                  all.side, all.side)
                    : "");
    add_figure(&all, RAW, 0);
    EACH_EMBEDDING (m, k, exploration)
        if (k == exploration->shown[m])
            add_figure(&all, m, k);
    page_fold(report->page, "The other source counts");
    EACH_EMBEDDING (m, k, exploration)
        if (k != exploration->shown[m] && explored_well(exploration, m, k))
            add_figure(&all, m, k);
    page_unfold(report->page);
}
