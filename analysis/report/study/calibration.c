/* Whether the held-out posteriors are as often right as they say. */
#include "analysis/report/common/class_plots.h"
#include "analysis/report/study/classes.h"
#include "analysis/study/reliability.h"

void calibration_figure(const StudyReport *study, const SavedProblem *problem, double width)
{
    static const Column columns[] = {PROBLEM_COLUMN(NULL),
                                     {"posterior_up_to", NULL, CELL_REAL, false},
                                     {"spectra", NULL, CELL_REAL, false},
                                     {"mean_posterior", NULL, CELL_REAL, false},
                                     {"share_right", NULL, CELL_INTERVAL, false},
                                     {"brier_score", NULL, CELL_REAL, false},
                                     {0}};
    const Members *members = &problem->held_out;
    ReliabilityBin bins[RELIABILITY_BINS] = {0};
    int repeats =
        reliability_add(study->saved, members, study->report->used->priors == PRIORS_EQUAL, bins);
    double people =
        count_patients(&study->saved->patients, members->truth, -1, study->saved->samples);
    double brier = STATISTIC(study->saved, "selected_brier", problem->index);
    double posteriors[RELIABILITY_BINS] = {0};
    Estimate right[RELIABILITY_BINS] = {0};
    int count = 0;
    Table *table = table_new("calibration", columns);
    for (const ReliabilityBin *bin = bins; bin < bins + RELIABILITY_BINS; bin++) {
        if (bin->spectra == 0)
            continue;
        double spectra = bin->spectra / repeats;
        posteriors[count] = bin->posterior / bin->weight;
        right[count] =
            wilson_interval(bin->right / bin->weight, (int)ceil(spectra * people / members->count));
        table_text(table, problem->name);
        table_number(table, reliability_edges[bin - bins]);
        table_number(table, spectra);
        table_number(table, posteriors[count]);
        table_estimate(table, right[count++]);
        table_number(table, brier);
    }
    page_table_file(study->page, table);
    page_figure(
        study->page, reliability_plot(posteriors, right, count, width),
        page_format(study->page, "calibration %s", problem->name),
        "%sCalibration of the held-out posteriors, with 95%% intervals; points below the line are "
        "too sure. The Brier score is %s, where 0 is perfect and equal posteriors give %s.",
        study_lead(study, problem), number_fixed(brier, 3).text,
        number_fixed(STATISTIC(study->saved, "chance_ber", problem->index), 3).text);
}
