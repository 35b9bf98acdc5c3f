/* The conclusions of a study, in sentences made from its numbers. */
#include "analysis/report/study/study.h"

static double problem_value(const StudyReport *study, const SavedProblem *problem, const char *name)
{
    return STATISTIC(study->saved, name, problem->index);
}

static Estimate problem_estimate(const StudyReport *study, const SavedProblem *problem,
                                 const char *name)
{
    return STATISTIC_ESTIMATE(study->saved, name, problem->index);
}

static double permutation_p(const StudyReport *study, const SavedProblem *problem)
{
    return STATISTIC(study->saved, "permutation_p", problem->index);
}

static bool beats_chance(const StudyReport *study, const SavedProblem *problem)
{
    return STATISTIC_INDEX(study->saved, "beats_chance", problem->index) == 1;
}

static int configurations(const StudyReport *study, const SavedProblem *problem)
{
    return (int)total_over(study->mean_ber.value, PLACE(problem->index), 1, 2).count;
}

static void say_best(const StudyReport *study, const SavedProblem *problem)
{
    const Report *report = study->report;
    Estimate best = problem_estimate(study, problem, "best_ber");
    Estimate selected = problem_estimate(study, problem, "selected_ber");
    const char *name = configuration_text(report, problem->method, problem->count);
    const char *where = study->saved->by_centre ? " at a held-out centre" : "";
    const char *ber = problem->index ? "BER" : "balanced error rate (BER)";
    Number chance = number_fixed(problem_value(study, problem, "chance_ber"), 3);
    if (!beats_chance(study, problem))
        page_markup(study->page, "<b>Nothing was shown to beat chance.</b> ");
    if (configurations(study, problem) == 1) {
        page_markup(study->page,
                    "The only configuration, <b>%s</b>, had a %s of <b>%s</b>%s%s, against %s by "
                    "chance. ",
                    name, ber, number_fixed(best.value, 3).text, interval_text(report, best), where,
                    chance.text);
        return;
    }
    page_markup(study->page, "Of %d configurations, <b>%s</b> had the lowest %s, %s%s. ",
                configurations(study, problem), name, ber, number_fixed(best.value, 3).text,
                interval_text(report, best));
    if (isnan(selected.value))
        page_markup(study->page, "That is optimistic, and the error to expect after picking a "
                                 "winner is undefined for want of an inner cross-validation. ");
    else
        page_markup(study->page,
                    "The error to expect%s after picking a winner is <b>%s</b>%s, against %s by "
                    "chance. ",
                    where, number_fixed(selected.value, 3).text, interval_text(report, selected),
                    chance.text);
}

/* The ranked methods with this verdict against the best one; NULL if there are none. */
static const char *rivals(const StudyReport *study, const SavedProblem *problem, int verdict)
{
    const Report *report = study->report;
    const Variable *versus = statistic(study->saved, "versus_best");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (int m = 0; m < report->methods; m++)
        if (m != problem->method && INDEX(versus, problem->index, m) == verdict
            && INDEX(study->method_best_count, problem->index, m) >= 0)
            g_ptr_array_add(names, (gpointer)method_name(report, m));
    return names->len ? listed(report, names) : NULL;
}

static void say_rivals(const StudyReport *study, const SavedProblem *problem)
{
    const char *best = method_name(study->report, problem->method);
    const char *same = rivals(study, problem, VERSUS_SAME);
    const char *worse = rivals(study, problem, VERSUS_WORSE);
    const char *better = rivals(study, problem, VERSUS_BETTER);
    const char *untested = rivals(study, problem, VERSUS_UNDEFINED);
    if (same && !worse && !better && !untested)
        page_markup(study->page, "No other method was shown to differ: %s cannot be told from %s. ",
                    best, same);
    else if (same)
        page_markup(study->page, "On these data %s cannot be told from %s. ", best, same);
    if (worse)
        page_markup(study->page, "There is evidence that %s is better than %s. ", best, worse);
    if (better)
        page_markup(study->page,
                    "Yet with source counts chosen on training spectra alone, <b>%s did better "
                    "than %s</b>. ",
                    better, best);
    if (untested)
        page_markup(study->page,
                    "The <a href=\"#comparisons\">comparison</a> with %s is undefined. ", untested);
}

static void say_failures(const StudyReport *study, const SavedProblem *problem)
{
    int failed = STATISTIC_INDEX(study->saved, "failed_count", problem->index);
    int fits = STATISTIC_INDEX(study->saved, "fit_count", problem->index);
    if (failed > 0)
        page_markup(study->page,
                    "<p class=\"warning\"><b>%d of %s failed.</b> Configurations with failed "
                    "fits rank behind the others; the causes are under <a href=\"#diagnostics\">"
                    "Diagnostics</a>.</p>\n",
                    failed, counted(study->report, fits, "fit"));
}

static void say_answer(const StudyReport *study, const SavedProblem *problem)
{
    page_markup(study->page, "<h3>%s</h3>\n<p class=\"answer\">", problem->title);
    if (problem->method < 0) {
        page_markup(study->page, "<b>There is no answer:</b> every configuration had failed fits.");
    } else {
        say_best(study, problem);
        say_rivals(study, problem);
    }
    if (!isnan(permutation_p(study, problem)))
        page_markup(study->page,
                    "Testing the first repeat against %s of the labels, which allows for the "
                    "choice of the best configuration, gives p = %s%s.",
                    counted(study->report, study->report->used->permutations, "permutation"),
                    number_p(permutation_p(study, problem)).text,
                    permutation_p(study, problem) * (study->report->used->permutations + 1) < 1.5
                        ? ", the least that so many allow"
                        : "");
    page_markup(study->page, "</p>\n");
    say_failures(study, problem);
    centres_warning(study, problem);
}

static void add_summary(const StudyReport *study)
{
    static const Column columns[] = {PROBLEM_COLUMN("Problem"),
                                     {"method", "Best method", CELL_TEXT, false},
                                     COUNT_COLUMN,
                                     {"best_ber", "Lowest BER", CELL_INTERVAL, false},
                                     {"selected_ber", "BER to expect", CELL_INTERVAL, false},
                                     {"chance_ber", "Chance", CELL_REAL, false},
                                     {"permutation_p", "Permutation p", CELL_P, true},
                                     {"spectra", "Spectra", CELL_COUNT, false},
                                     {"patients", NULL, CELL_COUNT, false},
                                     {"beats_chance", NULL, CELL_TEXT, false},
                                     {0}};
    const Report *report = study->report;
    Table *table = table_new("summary", columns);
    EACH_PROBLEM (problem, study) {
        table_configuration(table, study, problem, problem->method, problem->count);
        table_estimate(table, problem_estimate(study, problem, "best_ber"));
        table_stress(table, true);
        table_estimate(table, problem_estimate(study, problem, "selected_ber"));
        table_stress(table, false);
        table_number(table, problem_value(study, problem, "chance_ber"));
        table_number(table, permutation_p(study, problem));
        table_number(table, problem->spectra);
        table_number(table, count_patients(&report->patients, problem->truth, -1, report->samples));
        table_text(table, beats_chance(study, problem) ? "yes" : "no");
    }
    page_table(study->page, table, "Balanced error rates (BER) with 95%% intervals.%s",
               peaks_text(report));
}

/* With so few degrees of freedom, "cannot be told apart" says little. */
static void say_if_weak(const StudyReport *study)
{
    enum { FEW_UNITS = 15 };
    double units = study->saved->by_centre ? study->saved->folds
                                           : (double)study->saved->folds * study->saved->repeats;
    if (study->report->methods > 1 && units < FEW_UNITS)
        page_markup(study->page,
                    "<p>The methods were compared over only %s, so even large differences can go "
                    "undetected.%s</p>\n",
                    counted(study->report, units, study->saved->by_centre ? "centre" : "fold"),
                    study->saved->by_centre ? "" : " More repeats would help a little.");
}

void answer_section(const StudyReport *study)
{
    page_section(study->page, "answer", "The answer");
    EACH_PROBLEM (problem, study)
        say_answer(study, problem);
    say_if_weak(study);
    add_summary(study);
    page_markup(
        study->page,
        "<p class=\"aside\">The BER is the share of held-out spectra "
        "misclassified, averaged over the classes. The lowest of many BERs is optimistic, so quote "
        "the error to expect: for it, each fold picked its own winner from its training spectra "
        "alone. Intervals come from resampling patients%s.%s Methods are compared by the corrected "
        "resampled t-test with Holm’s adjustment, at the 5%% level; methods that it cannot tell "
        "apart are not thereby shown to be equal.</p>\n",
        study->saved->by_centre
            ? ", so they hold for these centres and understate the doubt about a new "
              "one"
            : "",
        small_classes_text(study));
}
