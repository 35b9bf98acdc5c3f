/* The learning curve: whether more patients would help. */
#include "analysis/report/study/study.h"

enum { MOST_COLUMNS = 3 };

static void say_gain(const StudyReport *study, const SavedProblem *problem)
{
    Estimate gain = STATISTIC_ESTIMATE(study->saved, "learning_gain", problem->index);
    const char *lead = study_lead(study, problem);
    if (isnan(gain.value)) {
        page_markup(study->page, "<p>%sThe fits to fewer patients failed.</p>\n", lead);
        return;
    }
    const char *verdict =
        isnan(gain.low) ? "These folds give no interval for that."
        : STATISTIC_INDEX(study->saved, "beats_chance", problem->index) != 1
            ? "Nothing was shown to beat chance, so the curve says little of a larger cohort."
        : gain.low > 0 ? "More patients may well help, though as a rule each doubling gains less "
                         "than the last."
                       : "That is no clear gain. As a rule each doubling gains less than the last, "
                         "so another is unlikely to gain more than the upper limit.";
    page_markup(study->page,
                "<p>%sThe gain in BER from half of the training patients to all was %s%s. %s</p>\n",
                lead, number_fixed(gain.value, 3).text, interval_text(study->report, gain),
                verdict);
}

static void draw_curve(const StudyReport *study, const SavedProblem *problem, const Panel *panel,
                       Table *table)
{
    const SavedStudy *saved = study->saved;
    const Variable *percents = statistic(saved, "learning_percent");
    int steps = variable_length(percents, 0);
    g_autofree double *x = g_new(double, steps), *y = g_new(double, steps);
    Style style = style_of(PALETTE_METHOD, 0);
    panel_rule_y(panel, STATISTIC(saved, "chance_ber", problem->index), reference_line);
    for (int step = 0; step < steps; step++) {
        Estimate ber = STATISTIC_ESTIMATE(saved, "learning_ber", problem->index, step);
        x[step] = NUMBER(percents, step);
        y[step] = ber.value;
        panel_range_y(panel, x[step], y[step], (Span){ber.low, ber.high}, style);
        table_text(table, problem->name);
        table_number(table, x[step]);
        table_number(table, STATISTIC(saved, "learning_spectra", problem->index, step));
        table_estimate(table, ber);
    }
    panel_line(panel, x, y, steps, style);
}

void learning_section(const StudyReport *study)
{
    static const Column columns[] = {PROBLEM_COLUMN(NULL),
                                     {"percent", NULL, CELL_COUNT, false},
                                     {"training_spectra", NULL, CELL_REAL, false},
                                     {"ber", NULL, CELL_INTERVAL, false},
                                     {0}};
    const Variable *highs = statistic(study->saved, "learning_ber_high");
    if (!highs)
        return;
    page_section(study->page, "learning", "Would more patients help?");
    EACH_PROBLEM (problem, study)
        say_gain(study, problem);
    bool several = study->problem_count > 1;
    Span errors = span_of(highs->doubles, highs->size);
    span_add(&errors, 0);
    Figure *figure = figure_new(
        (FigureLayout){.panels = study->problem_count,
                       .columns = MOST_COLUMNS,
                       .width = several ? FIGURE_WIDTH : 440,
                       .height = 170,
                       .titled = several,
                       .x = {.label = "Training patients used (%)", .span = {50, 100}, .pad = 0.1},
                       .y = {.label = "Selected BER", .span = errors, .pad = 0.04, .ruled = true}});
    Table *table = table_new("learning-curve", columns);
    EACH_PROBLEM (problem, study) {
        Panel panel = figure_panel(figure, several ? problem->name : NULL);
        draw_curve(study, problem, &panel, table);
    }
    page_table_file(study->page, table);
    page_figure(study->page, figure, "learning curve",
                "Learning curve, with 95%% intervals. In the first repeats, each fold’s chosen "
                "configuration was trained again on part of its patients and tested on the same "
                "held-out spectra. The points share their patients, so their difference is surer "
                "than the bars suggest.");
}
