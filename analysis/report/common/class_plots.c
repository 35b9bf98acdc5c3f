#include "analysis/report/common/class_plots.h"

#include "analysis/report/common/common.h"

/* With more classes, cells carry no numbers. */
enum { MOST_NUMBERED = 24 };

static void draw_confusion_cell(const Panel *panel, int row, int column, double count, double share,
                                int classes, int decimals)
{
    if (!(count > 0))
        return;
    panel_box(panel, (Span){column - 0.49, column + 0.49}, (Span){row - 0.49, row + 0.49},
              (Style){.colour = ramp_colour(RAMP_BLUES, share)});
    if (classes <= MOST_NUMBERED)
        panel_text(panel, column, row,
                   count < 0.05 ? "<0.1" : number_fixed(count, count < 100 ? decimals : 0).text,
                   (Lettering){.anchor = ANCHOR_MIDDLE,
                               .size = classes > 5 ? FONT_SMALL : 0,
                               .colour = share > 0.6 ? PAPER : INK});
}

Figure *confusion_plot(const double *counts, PlotAxis classes, int decimals, double width)
{
    FigureLayout layout = {
        .width = width, .height = CLAMP(27 * classes.count, 135, 560), .x = classes, .y = classes};
    layout.x.label = "Predicted class";
    layout.y.label = "True class";
    Figure *figure = figure_new(layout);
    Panel panel = figure_panel(figure, NULL);
    for (int row = 0; row < classes.count; row++) {
        const double *own = counts + (ptrdiff_t)row * classes.count;
        double size = 0;
        for (int c = 0; c < classes.count; c++)
            size += own[c];
        for (int c = 0; c < classes.count; c++)
            draw_confusion_cell(&panel, row, c, own[c], own[c] / size, classes.count, decimals);
    }
    figure_colour_bar(figure, "Share of the true class", (Span){0, 1}, RAMP_BLUES);
    return figure;
}

Figure *reliability_plot(const double *posteriors, const Estimate *right, int count, double width)
{
    Figure *figure = figure_new((FigureLayout){
        .width = fmin(width, 440),
        .height = width < FIGURE_WIDTH ? 250 : 0,
        .x = {.label = "Posterior of the predicted class", .span = {0, 1}, .pad = 0.02},
        .y = {.label = "Share predicted rightly", .span = {0, 1}, .pad = 0.02}});
    Panel panel = figure_panel(figure, NULL);
    panel_line(&panel, (double[]){0, 1}, (double[]){0, 1}, 2, reference_line);
    for (int b = 0; b < count; b++)
        panel_range_y(&panel, posteriors[b], right[b].value, (Span){right[b].low, right[b].high},
                      (Style){.colour = INK});
    return figure;
}
