/* The study's table that names samples and patients, written only on request. */
#include "analysis/report/study/predictions.h"

static void add_problem(const StudyReport *study, const SavedProblem *problem, Table *table)
{
    const Report *report = study->report;
    const Variable *posterior = statistic(study->saved, "selected_posterior");
    g_autofree double *shares = prediction_shares(study, problem);
    for (int i = 0; i < report->samples; i++) {
        int truth = class_position(problem, problem->held_out.truth[i]), commonest = 0;
        const double *own = shares + (ptrdiff_t)i * problem->class_count;
        if (truth < 0)
            continue;
        for (int c = 1; c < problem->class_count; c++)
            commonest = own[c] > own[commonest] ? c : commonest;
        table_text(table, problem->name);
        table_case(table, report, i);
        table_text(table, class_name(report, problem->truth[i]));
        table_text(table, class_name(report, problem->classes[commonest]));
        table_number(table, own[truth]);
        table_number(table,
                     mean_over(posterior, PLACE(problem->index, 0, i, problem->truth[i]), 1, 1));
    }
}

void case_tables(const StudyReport *study)
{
    static const Column columns[] = {PROBLEM_COLUMN(NULL),

                                     CASE_COLUMNS,
                                     {"class", NULL, CELL_TEXT, false},
                                     {"commonest_prediction", NULL, CELL_TEXT, false},
                                     {"share_correct", NULL, CELL_PERCENT, false},
                                     {"posterior_of_class", NULL, CELL_REAL, false},
                                     {0}};
    Table *table = table_new("case-predictions", columns);
    table_show(table, false);
    EACH_PROBLEM (problem, study)
        if (problem->method >= 0)
            add_problem(study, problem, table);
    page_table_file(study->page, table);
}
