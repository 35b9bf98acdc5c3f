/* What a study will hold at its peak. The factors are measured: tests/bench/bench_plan.py sets the
 * estimate beside real runs. */
#include <string.h>

#include "linalg/dense.h"
#include "steps/negatives.h"
#include "store/results_shape.h"
#include "study/tasks.h"

/* A spectrum's labels and hash, in the cohort, its problem and the results. */
static const double SPECTRUM_BYTES = 800;
/* The tests of one pair of methods at one count, in the results and the report's tables. */
static const double PAIR_BYTES = 3200;
/* The report, and writing it beside results.nc. */
static const double REPORT_BYTES = 22e6;
/* The allocator keeps freed blocks of about this many doubles, which may not suit the next fit. */
static const double KEPT_VALUES = 4.5e6;

/* What the signs in the cohort mean for memory. */
typedef struct {
    bool negative;
    double negative_pairs; /* the share of spectra's inner products that are */
} Signs;

static Signs signs_of(View spectra)
{
    enum { SAMPLED_PAIRS = 500 };
    Signs signs = {.negative = spectra_have_negatives(spectra)};
    Rng rng = {1};
    for (int p = 0; signs.negative && p < SAMPLED_PAIRS; p++) {
        const double *a = view_column(spectra, rng_below(&rng, (int)spectra.cols));
        const double *b = view_column(spectra, rng_below(&rng, (int)spectra.cols));
        signs.negative_pairs += dense_dot(a, b, spectra.rows) < 0 ? 1. / SAMPLED_PAIRS : 0;
    }
    return signs;
}

static bool changes_spectra(const Variant *variant)
{
    return steps_first_learning(variant->settings, 0) < STEP_AT_negatives
           || variant->recipe_index > 0;
}

/* The n by n matrices of a fit to many more spectra than points. A convex method forms the inner
 * products only to find the negative ones, and keeps a corner that holds those. */
static double tall_squares(const Variant *variant, Signs signs)
{
    const Method *method = variant->method;
    if (!(method->traits & MIXES))
        return method->squares;
    double corner = changes_spectra(variant) ? 1 : MIN(0.02 + 4 * signs.negative_pairs, 1);
    double bytes = (double)precision_bytes(variant->precision) / sizeof(double);
    return signs.negative || changes_spectra(variant) ? method->squares * (1 + bytes * corner) : 0;
}

/* How many copies of the problem's spectra a fit holds at once. */
static double spectra_copies(const Study *study, const Design *design, const Variant *variant,
                             bool negative)
{
    const SpectrumSet *set = design_set(design, 0);
    const Settings *settings = variant->settings;
    const GArray *counts = design->counts->pdata[variant->index];
    unsigned traits = variant->method->traits;
    bool learns = steps_first_learning(settings, 0) < STEP_AT_negatives;
    if (variant->rotates)
        return set->size > set->spectra.rows ? 2.6 + learns
               : set->shares_gram && !learns ? 0.3
                                             : 1.2;
    if (!(traits & SIGNED)) {
        bool splits =
            settings->negatives == NEGATIVES_SPLIT && (negative || changes_spectra(variant));
        double state = traits & TAKES_RAW ? 0.8 : 0; /* an underapproximation's multipliers */
        if (state > 0 && variant_shares_passes(design, variant))
            state += 0.4 * (MIN(counts->len, MOST_SHARING) - 1);
        return ((variant->precision == PRECISION_SINGLE ? 1.7 : 2.2) + state) * (splits ? 2 : 1);
    }
    if (traits & GRAM_SUFFICES && set->shares_gram && !learns)
        return study->settings->whole_fits && set->members ? 1 : 0.1;
    return 1 + (traits & (KEEPS_SPECTRA | MIXES) || !method_has_count(variant->method) ? 1.5 : 0);
}

/* Doubles that a thread holds for one task, which fits `fitted` spectra. */
static double task_values(const Study *study, const Design *design, const GArray *group,
                          Signs signs, double fitted)
{
    const Variant *variant = g_array_index(group, Configuration, 0).variant;
    const SpectrumSet *set = design_set(design, 0);
    double n = set->size, points = (double)set->spectra.rows, side = MIN(n, points), features = 0;
    for (guint c = 0; c < group->len; c++)
        features += (variant->rotates ? 0 : g_array_index(group, Configuration, c).count)
                    + 2.0 * design->problem->classes->len;
    unsigned traits = variant->method->traits;
    double squares = variant->rotates ? 3.5 * side * side
                     : traits & USES_GRAM && traits & SIGNED && n <= 2 * points
                         ? 3 * n * n
                         : tall_squares(variant, signs) * fitted * fitted;
    double copies = n * points * spectra_copies(study, design, variant, signs.negative);
    return copies + MIN(copies / 2, KEPT_VALUES) + n * features + squares;
}

static double largest_training(const Study *study, const Design *design)
{
    g_autofree int *held_out = g_new0(int, study->folds);
    int size = design->problem->size, least = size;
    for (int i = 0; i < size; i++)
        if (design->fold_of[i] >= 0)
            held_out[design->fold_of[i]]++;
    for (int fold = 0; fold < study->folds; fold++)
        least = held_out[fold] ? MIN(least, held_out[fold]) : least;
    return study->settings->fit_on == FIT_ON_ALL ? size : size - least;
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
    Signs signs = signs_of(spectra);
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
        double training = largest_training(study, design);
        for (guint g = 0; g < design->groups->len; g++) {
            const GArray *group = design->groups->pdata[g];
            double of_fold = sizeof(double) * task_values(study, design, group, signs, training);
            double more = sizeof(double) * task_values(study, design, group, signs, n) - of_fold;
            memory.thread = MAX(memory.thread, of_fold);
            if (study->settings->whole_fits && more > 0) {
                memory.whole_fit = MAX(memory.whole_fit, more);
                memory.whole_fits++;
            }
        }
    }
    return memory;
}
