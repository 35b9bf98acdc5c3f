/* What a study will hold at its peak. The factors are measured: tests/bench/bench_plan.py sets the
 * estimate beside real runs. */
#include <string.h>

#include "steps/negatives.h"
#include "store/results_shape.h"
#include "study/tasks.h"

/* A spectrum's labels and hash, in the cohort, its problem and the results. */
static const double SPECTRUM_BYTES = 1100;
/* The tests of one pair of methods at one count, in the results and the report's tables. */
static const double PAIR_BYTES = 3200;
/* The report, and writing it beside results.nc. */
static const double REPORT_BYTES = 14e6;

/* How many copies of the problem's spectra a fit holds at once. */
static double spectra_copies(const Study *study, const Design *design, const Variant *variant,
                             bool negative)
{
    const SpectrumSet *set = design_set(design, 0);
    const Settings *settings = variant->settings;
    unsigned traits = variant->method->traits;
    bool learns = steps_first_learning(settings, 0) < STEP_AT_negatives;
    if (variant->rotates)
        return set->size > set->spectra.rows ? 2.6 + learns
               : set->shares_gram && !learns ? 0.3
                                             : 1.2;
    if (!(traits & SIGNED)) {
        bool splits = settings->negatives == NEGATIVES_SPLIT
                      && (negative || learns || variant->recipe_index > 0);
        return (variant->precision == PRECISION_SINGLE ? 2.4 : 3) * (splits ? 2 : 1);
    }
    if (traits & GRAM_SUFFICES && set->shares_gram && !learns)
        return study->settings->whole_fits && set->members ? 1 : 0.1;
    return 1 + (traits & (KEEPS_SPECTRA | MIXES) || !method_has_count(variant->method) ? 1.5 : 0);
}

/* Doubles that a thread holds for one task. */
static double task_values(const Study *study, const Design *design, const GArray *group,
                          bool negative)
{
    const Variant *variant = g_array_index(group, Configuration, 0).variant;
    const SpectrumSet *set = design_set(design, 0);
    double n = set->size, points = (double)set->spectra.rows, side = MIN(n, points), features = 0;
    for (guint c = 0; c < group->len; c++)
        features += (variant->rotates ? 0 : g_array_index(group, Configuration, c).count)
                    + 2.0 * design->problem->classes->len;
    double squares = variant->rotates ? 3.5 * side * side
                     : variant->method->traits & USES_GRAM && n <= 2 * points
                         ? 3 * n * n
                         : variant->method->squares * n * n;
    return n * (spectra_copies(study, design, variant, negative) * points + features) + squares;
}

/* Methods are compared in pairs, each with its recipes and ridges taken together. */
static double pairs_bytes(const Study *study)
{
    double names = 1;
    for (guint v = 1; v < study->variants->len; v++) {
        const Variant *before = study_variant(study, (int)v - 1), *variant = before + 1;
        size_t length = strcspn(variant->label, "[");
        names += length != strcspn(before->label, "[")
                 || strncmp(before->label, variant->label, length) != 0;
    }
    double measures = names > MOST_FULLY_TESTED ? 0.1 : 1; /* as a share of them all */
    return measures * PAIR_BYTES * study->problems->len * names * names * (study->counts->len + 1);
}

StudyMemory study_memory(const Study *study)
{
    View spectra = study->cohort->intensity;
    bool negative = spectra_have_negatives(spectra);
    StudyMemory memory = {.cohort = sizeof(double) * (double)spectra.rows * (double)spectra.cols,
                          .process = (double)sizeof(StudyTask) * study->tasks->len
                                     + SPECTRUM_BYTES * (double)spectra.cols,
                          .results = results_bytes(study) + pairs_bytes(study) + REPORT_BYTES};
    for (const Design *design = study->designs; design < study->designs + study->problems->len;
         design++) {
        double n = design->problem->size, recipes = design->sets->len;
        double gram = design_set(design, 0)->shares_gram ? n * n : 0,
               prepared = recipes > 1 ? (double)spectra.rows * n : 0;
        memory.process +=
            sizeof(double) * recipes * (gram + prepared) + sizeof(int) * n * study->repeats;
        for (guint g = 0; g < design->groups->len; g++)
            memory.thread = MAX(
                memory.thread,
                sizeof(double) * task_values(study, design, design->groups->pdata[g], negative));
    }
    return memory;
}
