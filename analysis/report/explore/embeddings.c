/* Scatter plots of an exploration's embeddings, by class and by batch. */
#include "analysis/report/explore/exploration.h"

typedef struct {
    const ExplorationReport *exploration;
    const Variable *embedding;
} Embeddings;

static bool has_coordinates(const Embeddings *all, int method, int count)
{
    return !isnan(NUMBER(all->embedding, method, count, 0, 0));
}

static void add_panel(const Embeddings *all, Figure *figure, int method, const int *group,
                      Palette palette)
{
    int n = all->exploration->report->samples, count = all->exploration->shown[method];
    g_autofree double *x = g_new(double, n + 1), *y = g_new(double, n + 1);
    variable_slice(all->embedding, PLACE(method, count, 0, 0), 2, n, x);
    variable_slice(all->embedding, PLACE(method, count, 0, 1), 2, n, y);
    for (int i = 0; i < n; i++)
        y[i] = isnan(y[i]) ? 0 : y[i];
    Panel panel = figure_panel_with(figure, embedding_title(all->exploration, method, count),
                                    &(PlotAxis){.span = span_of(x, n), .pad = 0.06},
                                    &(PlotAxis){.span = span_of(y, n), .pad = 0.06});
    draw_groups(&panel, x, y, group, n, palette);
}

/* A panel per method; NULL if none has coordinates. */
static Figure *scatter_figure(const Embeddings *all, const int *group, Palette palette)
{
    const ExplorationReport *exploration = all->exploration;
    int panels = 0;
    for (int m = 0; m < exploration->report->methods; m++)
        panels += has_coordinates(all, m, exploration->shown[m]);
    if (!panels)
        return NULL;
    Figure *figure =
        figure_new((FigureLayout){.panels = panels,
                                  .columns = panels == 4 ? 2 : 3,
                                  .width = panels == 1 ? 440 : 0,
                                  .height = panels > 12 ? 130 : 0,
                                  .titled = true,
                                  .x = {.label = "First component (a.u.)", .own = true},
                                  .y = {.label = "Second component (a.u.)", .own = true}});
    for (int m = 0; m < exploration->report->methods; m++)
        if (has_coordinates(all, m, exploration->shown[m]))
            add_panel(all, figure, m, group, palette);
    return figure;
}

/* `names` label the `styles`, or else the palette's first ones; NULL gives no legend. */
static void add_figure(const Embeddings *all, const char *label, const int *group, Palette palette,
                       const char *const *names, const int *styles, int count)
{
    const Report *report = all->exploration->report;
    Figure *figure = scatter_figure(all, group, palette);
    if (!figure)
        return;
    for (int g = 0; names && count <= STYLE_COUNT && g < count; g++)
        figure_key(figure, label_text(names[g]), style_of(palette, styles ? styles[g] : g), false);
    page_figure(report->page, figure, page_format(report->page, "embeddings %s", label),
                "The first two components of each method%s%s.%s%s", *label ? ", by " : "", label,
                count > STYLE_COUNT ? page_format(report->page, " The %d groups share %d symbols.",
                                                  count, STYLE_COUNT)
                                    : "",
                thinning_text(report, report->samples));
}

static void add_by_class(const Embeddings *all)
{
    const Report *report = all->exploration->report;
    const Groups *classes = &report->diagnoses;
    /* A class has one colour throughout: that of its place in the coordinate. */
    g_autofree int *place = g_new0(int, classes->count + 1),
                   *group = g_new0(int, report->samples + 1);
    for (int g = 0; g < classes->count; g++) {
        place[g] = report->classes; /* a blank must not pass for one of them */
        for (int c = 0; c < report->classes; c++)
            place[g] = g_str_equal(classes->names[g], class_name(report, c)) ? c : place[g];
    }
    for (int i = 0; classes->count && i < report->samples; i++)
        group[i] = place[classes->of[i]];
    add_figure(all, report->classes ? "class" : "", group, PALETTE_CLASS,
               report->classes ? classes->names : NULL, place, classes->count);
}

static void add_by_batch(const Embeddings *all)
{
    const ExplorationReport *exploration = all->exploration;
    g_auto(Groups) batches = groups_read(exploration->file, exploration->batch);
    /* A date can identify a patient. */
    for (int b = 0; g_str_equal(exploration->batch, "date") && b < batches.count; b++)
        if (*batches.names[b])
            batches.names[b] = page_format(exploration->page, "date %d", b + !!*batches.names[0]);
    add_figure(all, exploration->batch, batches.of, PALETTE_SITE, batches.names, NULL,
               batches.count);
}

static void add_case_table(const Embeddings *all)
{
    static const Column columns[] = {METHOD_COLUMN,
                                     COUNT_COLUMN,
                                     CASE_COLUMNS,
                                     {"class", NULL, CELL_TEXT, false},
                                     {"component", NULL, CELL_COUNT, false},
                                     {"value", NULL, CELL_REAL, false},
                                     {0}};
    const Report *report = all->exploration->report;
    const Groups *classes = &report->diagnoses;
    Table *table = table_new("case-embeddings", columns);
    table_show(table, false);
    for (int m = 0; m < report->methods; m++)
        for (int k = all->exploration->shown[m], i = 0; i < report->samples; i++)
            for (int c = 0; !isnan(NUMBER(all->embedding, m, k, i, c)); c++) {
                table_text(table, method_name(report, m));
                table_number(table, NUMBER(report->source_counts, k));
                table_case(table, report, i);
                table_text(table, classes->count ? classes->names[classes->of[i]] : "");
                table_number(table, c + 1);
                table_number(table, NUMBER(all->embedding, m, k, i, c));
            }
    page_table_file(report->page, table);
}

void embeddings_section(const ExplorationReport *exploration)
{
    const Report *report = exploration->report;
    Embeddings all = {
        exploration, read_reals(exploration->file, "embedding", PER_EMBEDDING " sample component")};
    bool any = false;
    for (int m = 0; m < report->methods; m++)
        any = any || has_coordinates(&all, m, exploration->shown[m]);
    if (!any)
        return;
    page_section(report->page, "embeddings", "Embeddings");
    if (report->classes || !*exploration->batch)
        add_by_class(&all);
    if (*exploration->batch)
        add_by_batch(&all);
    if (report->asked->case_tables)
        add_case_table(&all);
}
