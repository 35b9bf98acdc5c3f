/* The comparisons on which the conclusions rest: the corrected resampled t. */
#include "analysis/report/study/study.h"

static const Column pair_columns[] = {TEST_LABELS,
                                      {"a", "A", CELL_TEXT, false},
                                      {"b", "B", CELL_TEXT, false},
                                      {"corrected_difference", "BER, A − B", CELL_INTERVAL, false},
                                      {"corrected_t", "t", CELL_REAL, false},
                                      {"corrected_df", "df", CELL_COUNT, false},
                                      {"corrected_p", "p", CELL_P, false},
                                      {"corrected_holm_p", "Holm p", CELL_P, false},
                                      NOTE_COLUMN,
                                      {0}};
static const TestTable pairs = {
    "corrected-t", 2, pair_columns, "corrected", {{"corrected_reason", ""}}};

static const char *verdict(const StudyReport *study, const SavedProblem *problem, int method)
{
    static const char *const words[] = {[VERSUS_SAME] = "cannot be told apart",
                                        [VERSUS_WORSE] = "worse",
                                        [VERSUS_BETTER] = "better"};
    Place place = PLACE(problem->index, method);
    int versus = variable_index(statistic(study->saved, "versus_best"), place);
    const char *reason =
        TEXT(study->reasons, variable_index(statistic(study->saved, "versus_best_reason"), place));
    if (method == problem->method)
        return "is the best";
    const char *word = versus >= 0 && versus <= VERSUS_BETTER ? words[versus] : "undefined";
    return *reason ? page_format(study->page, "%s: %s", word, reason) : word;
}

static void add_verdicts(const StudyReport *study, Interval errors)
{
    static const Column columns[] = {
        PROBLEM_COLUMN("Problem"),
        METHOD_COLUMN,
        {"best_source_count", "Best count", CELL_COUNT, false},
        {"lowest_ber", "BER at that count", CELL_REAL, false},
        {"method_ber", "BER, count picked in training", CELL_INTERVAL, false},
        {"versus_best_p", "Holm p", CELL_P, true},
        {"verdict", "Against the best method", CELL_TEXT, false},
        {0}};
    const Variable *p = statistic(study->saved, "versus_best_p");
    Table *table = table_new("methods", columns);
    EACH_PROBLEM (problem, study)
        for (int m = 0; m < study->report->methods; m++) {
            int count = INDEX(study->method_best_count, problem->index, m);
            if (count < 0)
                continue;
            table_stress(table, m == problem->method);
            table_configuration(table, study, problem, m, count);
            table_number(table, NUMBER(study->mean_ber.value, problem->index, m, count));
            table_estimate(table, ESTIMATE(errors, problem->index, m));
            table_number(table, NUMBER(p, problem->index, m));
            table_text(table, verdict(study, problem, m));
        }
    page_table(study->page, table,
               "Each method against the best, which is the one whose best count has the lowest "
               "BER. That BER is optimistic, so the tests compare those with the count picked in "
               "training, which can rank the methods otherwise.");
}

static void add_figure(const StudyReport *study, Interval errors)
{
    const Report *report = study->report;
    const Variable *chance = statistic(study->saved, "chance_ber");
    g_autofree Estimate *values =
        g_new(Estimate, (gsize)study->problem_count * report->methods + 1);
    g_autofree double *marks = g_new(double, study->problem_count + 1);
    variable_slice(chance, PLACE(0), 0, study->problem_count, marks);
    for (int p = 0; p < study->problem_count; p++)
        for (int m = 0; m < report->methods; m++)
            values[p * report->methods + m] = ESTIMATE(errors, p, m);
    page_figure(study->page,
                forest_figure(study, method_axis(report), true, values, "Test BER", marks),
                "methods",
                "Each method’s BER when every fold picks the source count from its training "
                "spectra, with 95%% intervals. A dashed line marks chance where it is in range.");
}

void comparisons_section(const StudyReport *study)
{
    Interval errors = statistic_interval(study->saved, "method_ber");
    page_section(study->page, "comparisons", "Comparing the methods");
    if (study->report->methods < 2) {
        page_markup(study->page, "<p>The study has one method, so there is none to compare it "
                                 "with.</p>\n");
    } else {
        page_markup(study->page,
                    "<p>The conclusions rest on these tests. All methods met the same folds, and "
                    "each fold picked a method’s source count from its own training spectra. The "
                    "sampling unit is %s. Because training sets overlap, the paired t-test has "
                    "Nadeau and Bengio’s correction, and Holm’s adjustment covers all pairs of "
                    "methods within a problem.%s</p>\n",
                    family_unit(study, ACROSS_METHODS, "corrected_p"),
                    study->saved->by_centre
                        ? " Repeats hold out the same centres, so they add no "
                          "evidence; with few centres only large differences show."
                        : "");
        add_figure(study, errors);
        add_verdicts(study, errors);
    }
    page_fold(study->page, "The corrected t-test for every pair");
    page_table(study->page, family_table(study, ACROSS_METHODS, &pairs, 0, 1, G_MAXINT),
               "Pairs of methods, with unadjusted 95%% intervals. The CSV file also tests "
               "accuracy and AUC.");
    page_table(study->page, family_table(study, ACROSS_COUNTS, &pairs, 0, 1, G_MAXINT),
               "Pairs of source counts, each with the method that its training spectra picked.");
    page_unfold(study->page);
}
