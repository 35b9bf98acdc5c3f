/* The sources of the whole-problem fits, each with the class mean that it most resembles. */
#include <gsl/gsl_statistics_double.h>

#include "analysis/report/study/study.h"

enum { MOST_PANELS = 12, MOST_TRACES = 12, TRACE_HEIGHT = 50 };

typedef struct {
    const StudyReport *study;
    const SavedProblem *problem;
    const Variable *sources;
    double *means; /* per class of the problem */
    double *values;
    Table *table;
} Gallery;

typedef struct {
    int class; /* within the problem; -1 if the source is flat, or correlates positively with none
                */
    double correlation;
} Likeness;

static const double *class_mean(const Gallery *gallery, int c)
{
    return gallery->means + (ptrdiff_t)c * gallery->study->report->spectral.points;
}

static Likeness most_like(const Gallery *gallery)
{
    size_t points = (size_t)gallery->study->report->spectral.points;
    Likeness best = {-1, NAN};
    for (int c = 0; c < gallery->problem->class_count; c++) {
        double r = gsl_stats_correlation(gallery->values, 1, class_mean(gallery, c), 1, points);
        if (isfinite(r) && !(r <= best.correlation))
            best = (Likeness){c, r};
    }
    return (Likeness){best.correlation > 0 ? best.class : -1, best.correlation};
}

static int source_total(const Gallery *gallery, int method, int count)
{
    int total = 0;
    while (!isnan(NUMBER(gallery->sources, gallery->problem->index, method, count, total, 0)))
        total++;
    return total;
}

/* Fits `span` into lane `lane`, below the lane's label. */
static void draw_in_lane(const Report *report, const Panel *panel, int lane, const double *values,
                         double scale, Span span, Style style)
{
    double height = span.high > span.low ? 0.66 / (span.high - span.low) : 0;
    draw_spectrum(report, panel, values, lane + 0.93 + span.low * height, -scale * height, style);
}

static double largest_size(Span span)
{
    return fmax(fabs(span.low), fabs(span.high));
}

static void draw_source(const Gallery *gallery, const Panel *panel, int lane, Likeness like)
{
    const Report *report = gallery->study->report;
    Span span = span_of(gallery->values, report->spectral.points);
    const char *label =
        page_format(report->page, "%d: %s", lane + 1,
                    isnan(like.correlation) ? "empty or flat" : "like no class mean");
    Style style = {.colour = MUTED};
    if (report->spectral.sticks)
        span_add(&span, 0);
    if (like.class >= 0) {
        int class = gallery->problem->classes[like.class];
        const double *mean = class_mean(gallery, like.class);
        Span mean_span = span_of(mean, report->spectral.points);
        double scale = largest_size(span) / largest_size(mean_span);
        span_add(&span, scale * mean_span.low);
        span_add(&span, scale * mean_span.high);
        draw_in_lane(report, panel, lane, mean, scale, span,
                     (Style){.colour = FAINT, .weight = 0.6});
        style = style_of(PALETTE_CLASS, class);
        label = page_format(report->page, "%d: %s, r = %s", lane + 1, class_name(report, class),
                            number_fixed(like.correlation, 2).text);
    }
    draw_in_lane(report, panel, lane, gallery->values, 1, span, style_thin(style, 0.85, 0));
    panel_text(panel, panel->x.low, lane + 0.13, label,
               (Lettering){.size = FONT_SMALL, .room = panel->box.width});
    double room = panel->box.width - svg_text_width(label, FONT_SMALL);
    if (report->spectral.names && room > 4 * FONT_SMALL)
        panel_text(
            panel, panel->x.high, lane + 0.13, largest_features(report, gallery->values, room),
            (Lettering){.anchor = ANCHOR_END, .size = FONT_SMALL, .colour = MUTED, .room = room});
}

/* Tabulates a fit's sources, and draws them too unless `figure` is NULL. */
static void add_fit(const Gallery *gallery, Figure *figure, int method, int count)
{
    const Report *report = gallery->study->report;
    const SavedProblem *problem = gallery->problem;
    int total = source_total(gallery, method, count);
    Panel panel = {0};
    if (figure) {
        bool best = method == problem->method && count == problem->count;
        panel = figure_panel(figure,
                             page_format(report->page, "%s%s", count_text(report, method, count),
                                         best ? " (lowest BER)" : ""));
        panel.y = (Span){panel.box.height / TRACE_HEIGHT, 0}; /* a lane per source, from the top */
        mark_metabolites(report, &panel);
    }
    for (int s = 0; s < total; s++) {
        variable_slice(gallery->sources, PLACE(problem->index, method, count, s, 0), 4,
                       report->spectral.points, gallery->values);
        Likeness like = most_like(gallery);
        table_configuration(gallery->table, gallery->study, problem, method, count);
        table_number(gallery->table, s + 1);
        table_text(gallery->table,
                   like.class < 0 ? "" : class_name(report, problem->classes[like.class]));
        table_number(gallery->table, like.correlation);
        table_text(gallery->table, largest_features(report, gallery->values, INFINITY));
        if (figure && s < MOST_TRACES)
            draw_source(gallery, &panel, s, like);
    }
}

/* The counts to draw: all that have sources, or the first ones and the method's best. */
static int choose_counts(const Gallery *gallery, int method, int *chosen)
{
    int best = INDEX(gallery->study->method_best_count, gallery->problem->index, method),
        panels = 0;
    for (int k = 0; k < gallery->study->report->counts && panels < MOST_PANELS; k++)
        if (source_total(gallery, method, k) && (k == best || panels + (best > k) < MOST_PANELS))
            chosen[panels++] = k;
    return panels;
}

static bool add_method(const Gallery *gallery, int method)
{
    const StudyReport *study = gallery->study;
    const Report *report = study->report;
    int chosen[MOST_PANELS], panels = choose_counts(gallery, method, chosen), traces = 0;
    int columns = spectra_columns(report, panels);
    double heights[MOST_PANELS] = {0};
    if (!panels)
        return false;
    for (int i = 0; i < panels; i++) {
        traces = MAX(traces, source_total(gallery, method, chosen[i]));
        heights[i / columns] = MIN(traces, MOST_TRACES) * TRACE_HEIGHT;
    }
    Figure *figure = spectra_figure(report, (FigureLayout){.panels = panels,
                                                           .columns = columns,
                                                           .width = panels == 1 ? 440 : 0,
                                                           .heights = heights,
                                                           .titled = true,
                                                           .y = {.hidden = true}});
    for (int k = 0, i = 0; k < report->counts; k++) {
        bool drawn = i < panels && chosen[i] == k;
        add_fit(gallery, drawn ? figure : NULL, method, k);
        i += drawn;
    }
    page_figure(study->page, figure,
                page_format(study->page, "sources %s %s", gallery->problem->name,
                            method_name(report, method)),
                "%sSources of %s, fitted to the whole problem. Each has the colour of the class "
                "whose mean spectrum (grey) it most resembles by Pearson’s r; heights are "
                "arbitrary.%s",
                study_lead(study, gallery->problem), method_name(report, method),
                traces > MOST_TRACES
                    ? page_format(study->page, " The first %d are drawn.", MOST_TRACES)
                    : "");
    return true;
}

/* The method with the lowest BER among those that have sources; -1 if none has. */
static int leading_method(const Gallery *gallery)
{
    const StudyReport *study = gallery->study;
    const SavedProblem *problem = gallery->problem;
    int leader = -1;
    double lowest = INFINITY;
    if (source_total(gallery, problem->method, problem->count))
        return problem->method;
    for (int m = 0; m < study->report->methods; m++) {
        int count = INDEX(study->method_best_count, problem->index, m);
        double ber = NUMBER(study->mean_ber.value, problem->index, m, count);
        if (source_total(gallery, m, count) && ber < lowest) {
            leader = m;
            lowest = ber;
        }
    }
    return leader;
}

static void add_problem(const StudyReport *study, const SavedProblem *problem,
                        const Variable *sources)
{
    static const Column columns[] = {PROBLEM_COLUMN(NULL),
                                     METHOD_COLUMN,
                                     COUNT_COLUMN,
                                     {"source", NULL, CELL_COUNT, false},
                                     {"resembles", NULL, CELL_TEXT, false},
                                     {"correlation", NULL, CELL_REAL, false},
                                     {"largest_features", NULL, CELL_TEXT, false},
                                     {0}};
    const Report *report = study->report;
    gsize points = (gsize)report->spectral.points;
    g_autofree double *means = g_new(double, problem->class_count *points + 1);
    g_autofree double *values = g_new(double, points + 1);
    Gallery gallery = {study, problem, sources, means, values, table_new("sources", columns)};
    for (int c = 0; c < problem->class_count; c++)
        variable_slice(report->class_mean, PLACE(problem->classes[c], 0), 1, (ptrdiff_t)points,
                       means + c * points);
    study_subheading(study, problem);
    int leader = leading_method(&gallery);
    if (problem->method < 0)
        page_markup(study->page, "<p>Every configuration had failed fits.</p>\n");
    else if (leader != problem->method)
        page_markup(study->page, "<p>The best method, %s, has no sources to show.%s</p>\n",
                    method_name(report, problem->method),
                    leader < 0 ? "" : " Here is the best of those that have.");
    add_method(&gallery, leader);
    page_fold(study->page, "Sources of the other methods");
    for (int m = 0; m < report->methods; m++)
        if (m != leader && m == best_pipeline(study, problem, study->saved->decompositions.of[m]))
            add_method(&gallery, m);
    page_unfold(study->page);
    page_table_file(study->page, gallery.table);
}

void sources_section(const StudyReport *study)
{
    const Variable *sources =
        read_optional(study->file, "source", TYPE_FLOAT, CONFIGURATION " component point");
    page_section(study->page, "sources", "Sources");
    if (!sources || !study->report->used->whole_fits) {
        page_markup(study->page, "<p>There are no sources to show: %s.</p>\n",
                    study->report->used->whole_fits ? "these methods have none"
                                                    : "the study was run with whole-fits off");
        return;
    }
    EACH_PROBLEM (problem, study)
        add_problem(study, problem, sources);
}
