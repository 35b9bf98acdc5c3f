/* Whether the held-out posteriors are as often right as they say. */
#include "analysis/report/study/classes.h"

/* The upper ends of the bins of the predicted class's posterior. */
static const double edges[] = {0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1};
enum { BINS = G_N_ELEMENTS(edges) };

/* `weight` follows the priors, for which the posteriors hold; `spectra` is a plain count. */
typedef struct {
    double spectra, weight, posterior, right;
} Bin;

/* Returns how many repeats were complete. */
static int fill_bins(const StudyReport *study, const SavedProblem *problem, Bin *bins)
{
    const SavedStudy *saved = study->saved;
    const Members *members = &problem->held_out;
    bool equal = study->report->used->priors == PRIORS_EQUAL;
    int repeats = 0;
    for (int r = 0; r < saved->repeats; r++) {
        const double *posteriors = selected_posteriors(saved, members, r);
        const int16_t *predicted =
            selected_classes(saved, problem->index) + (ptrdiff_t)r * saved->samples;
        repeats += posteriors != NULL;
        for (int i = 0; posteriors && i < members->count; i++) {
            ptrdiff_t sample = members->samples[i];
            double highest = 0,
                   weight = equal ? 1.0 / members->class_sizes[members->classes[i]] : 1;
            for (int c = 0; c < saved->classes; c++)
                highest = fmin(fmax(highest, posteriors[sample * saved->classes + c]), 1);
            Bin *bin = bins;
            while (highest > edges[bin - bins])
                bin++;
            bin->spectra++;
            bin->weight += weight;
            bin->posterior += weight * highest;
            bin->right += weight * (predicted[sample] == members->classes[i]);
        }
    }
    return repeats;
}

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
    Bin bins[BINS] = {0};
    int repeats = fill_bins(study, problem, bins);
    double people =
        count_patients(&study->saved->patients, members->truth, -1, study->saved->samples);
    double brier = STATISTIC(study->saved, "selected_brier", problem->index);
    Figure *figure = figure_new((FigureLayout){
        .width = fmin(width, 440),
        .height = width < FIGURE_WIDTH ? 250 : 0,
        .x = {.label = "Posterior of the predicted class", .span = {0, 1}, .pad = 0.02},
        .y = {.label = "Share predicted rightly", .span = {0, 1}, .pad = 0.02}});
    Panel panel = figure_panel(figure, NULL);
    Table *table = table_new("calibration", columns);
    panel_line(&panel, (double[]){0, 1}, (double[]){0, 1}, 2, reference_line);
    for (const Bin *bin = bins; bin < bins + BINS; bin++) {
        if (bin->spectra == 0)
            continue;
        double spectra = bin->spectra / repeats, posterior = bin->posterior / bin->weight;
        Estimate right =
            wilson_interval(bin->right / bin->weight, (int)ceil(spectra * people / members->count));
        panel_range_y(&panel, posterior, right.value, (Span){right.low, right.high},
                      (Style){.colour = INK});
        table_text(table, problem->name);
        table_number(table, edges[bin - bins]);
        table_number(table, spectra);
        table_number(table, posterior);
        table_estimate(table, right);
        table_number(table, brier);
    }
    page_table_file(study->page, table);
    page_figure(
        study->page, figure, page_format(study->page, "calibration %s", problem->name),
        "%sCalibration of the held-out posteriors, with 95%% intervals; points below the line are "
        "too sure. The Brier score is %s, where 0 is perfect and equal posteriors give %s.",
        study_lead(study, problem), number_fixed(brier, 3).text,
        number_fixed(STATISTIC(study->saved, "chance_ber", problem->index), 3).text);
}
