/* Fitting a Model to all of a problem's spectra. */
#include <math.h>
#include <string.h>

#include "core/codes.h"
#include "core/text.h"
#include "design/problems.h"
#include "import/protocol.h"
#include "model/explain.h"
#include "pipeline/classify.h"
#include "pipeline/search.h"
#include "steps/harmonise.h"
#include "steps/recipes.h"
#include "store/provenance.h"

/* Of the cross-validations behind the novelty threshold and the calibration. */
enum { FOLDS = 5 };

typedef struct {
    const Settings *settings;
    const Monitor *monitor;
    const Cohort *labelled; /* the labels of the training spectra */
    const Problem *problem; /* NULL without classes */
    SpectrumSet *set;
} Fitting;

/* The first that names a single count, in the order that a study follows. */
static bool choose_count(const Fitting *fitting, const Variant *variant, int *count, Error *err)
{
    const Settings *settings = fitting->settings;
    if (!method_has_count(variant->method))
        return true;
    g_autoptr(GArray) of_job = settings->sources ? counts_parse(settings->sources, err) : NULL;
    if (settings->sources && !of_job)
        return false;
    const GArray *choices[] = {variant->counts_given ? variant->counts : NULL,
                               fitting->problem ? fitting->problem->counts : NULL, of_job};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i] && choices[i]->len == 1) {
            *count = g_array_index(choices[i], int, 0);
            return true;
        }
    return error_set(err, ERROR_INPUT, "a model has one source count: give it with --sources");
}

/* Learns from the spectra outside `fold`, and appends the distances of those inside it. */
static bool learn_novelty(const Fitting *fitting, const int *fold_of, int fold, Novelty *novelty,
                          GArray *held_out, Error *err)
{
    const SpectrumSet *set = fitting->set;
    g_autofree int *outside = g_new(int, set->size), *inside = g_new(int, set->size);
    for (int i = 0; i < set->size; i++) {
        inside[i] = fold_of[i] == fold ? 0 : -1;
        outside[i] = fold_of[i] == fold ? -1 : 0;
    }
    g_auto(Subset) learnt = subset_of(set, outside), tested = subset_of(set, inside);
    g_auto(Pipeline) pipeline = pipeline_of(fitting->settings, NULL);
    guint known = held_out->len;
    g_array_set_size(held_out, known + tested.count);
    return pipeline_learn_steps(&pipeline, set, NOVELTY_STEP, &learnt, err)
           && (learnt.copy.data || matrix_copy(learnt.cases.spectra, &learnt.copy, err))
           && novelty_learn(&learnt.copy, fitting->monitor, novelty, err)
           && (tested.count == 0
               || (subset_fetch(set, &tested, err)
                   && pipeline_treat(&pipeline, set->treated, NOVELTY_STEP, &tested, err)
                   && novelty_distances(novelty, tested.cases.spectra,
                                        &g_array_index(held_out, double, known), err)));
}

static bool calibrate_novelty(const Fitting *fitting, Model *model, Error *err)
{
    int n = fitting->set->size;
    g_auto(Factor) patients = cohort_factor(fitting->labelled, LABEL_PATIENT);
    g_autofree int *one_class = g_new0(int, n), *fold_of = g_new(int, n);
    g_autoptr(GArray) held_out = g_array_new(FALSE, FALSE, sizeof(double));
    int folds = MIN(FOLDS, patients.count);
    Rng rng = rng_named(fitting->settings->seed, "novelty");
    folds_deal(&(Population){n, 1, one_class, patients.codes}, folds, &rng, fold_of);
    for (int fold = 0; folds > 1 && fold < folds; fold++) {
        g_auto(Novelty) novelty = {0};
        if (!learn_novelty(fitting, fold_of, fold, &novelty, held_out, err))
            return false;
    }
    if (held_out->len)
        model->novelty_threshold = novelty_threshold((double *)held_out->data, n);
    return learn_novelty(fitting, fold_of, folds, &model->novelty, held_out, err);
}

static bool take_fingerprints(const Fitting *fitting, Model *model, Error *err)
{
    g_auto(Subset) all = subset_of(fitting->set, NULL);
    return spectrum_set_prepare(fitting->set, fitting->settings, err)
           && subset_fetch(fitting->set, &all, err)
           && fingerprints_learn(all.cases.spectra, &model->fingerprints, err);
}

/* Which of two calibrations makes less of a case that the LDA itself is sure of. */
static Calibration less_sure(Calibration a, Calibration b)
{
    const double gap = 10;
    return (a.linear - b.linear) * gap + (a.logarithmic - b.logarithmic) * log1p(gap) <= 0 ? a : b;
}

/* A model meets new centres and batches, where it is less often right than in folds that mix them.
 * So it is also calibrated on folds of whole sites, and keeps the most cautious result. */
static bool calibrate(const Fitting *fitting, const Request *request,
                      const Decomposition *decomposition, Model *model, Error *err)
{
    Population population = problem_population(fitting->problem);
    bool refits = model_variant(model)->method->traits & SUPERVISED;
    g_autofree int *dealt = g_new(int, population.count);
    Rng rng = rng_named(fitting->settings->seed, "calibration");
    Validated found;
    folds_deal(&population, FOLDS, &rng, dealt);
    if (!cross_validate(request, decomposition, refits, &population, dealt, FOLDS, &found, err))
        return false;
    Calibration mixed = model->calibration = found.calibration;
    for (int kind = 0; kind < SITE_KINDS; kind++) {
        const int *groups = fitting->problem->site_groups[kind];
        if (!groups)
            continue;
        /* A patient counts anew in each group. Otherwise one who was measured everywhere, as in a
         * study of the instruments, would leave nothing to train on. */
        g_autofree int *visits = codes_of_pairs(population.patients, groups, population.count);
        Population by_site = population;
        by_site.patients = visits;
        if (!cross_validate(request, decomposition, refits, &by_site, groups, SITE_GROUPS, &found,
                            err))
            return false;
        if (!isnan(found.ber))
            model->calibration = less_sure(model->calibration, found.calibration);
        /* Log-odds fall as the variance of the scores rises. */
        double rise =
            1
            + site_offsets(&population, groups, fitting->set->spectra, fitting->set->members)
                  .variance;
        model->calibration = less_sure(
            model->calibration, (Calibration){mixed.linear / rise, mixed.logarithmic / rise, 0});
    }
    model->calibration.ceiling = mixed.ceiling; /* which counts the patients */
    return true;
}

static bool fit_classifier(const Fitting *fitting, const Request *request,
                           Decomposition *decomposition, Model *model, Error *err)
{
    Population population = problem_population(fitting->problem);
    Training train = {.spectra = view_of(&decomposition->features->values),
                      .labels = population.labels,
                      .class_count = population.class_count};
    for (int c = 0; c < population.class_count; c++)
        g_ptr_array_add(model->classes, g_strdup(fitting->problem->classes->pdata[c]));
    decomposition->pipeline.stages[STAGE_LDA] = &stage_lda;
    if (!pipeline_fit_stage(&decomposition->pipeline, STAGE_LDA, &train, err))
        return false;
    if (!fitting->settings->calibrate)
        return true;
    /* Shrinkage changes the scale of the scores, so the smaller folds may not turn it on. */
    Variant variant = *model_variant(model);
    g_autoptr(Settings) alike = settings_copy(variant.settings);
    if (alike->shrinkage == SHRINKAGE_AUTO
        && !lda_shrinks(lda_options(alike, train.class_count), train.spectra.rows,
                        population.count))
        alike->shrinkage = SHRINKAGE_NONE;
    variant.settings = alike;
    Request folds = *request;
    folds.configurations =
        &(Configuration){.variant = &variant, .count = request->configurations->count};
    return calibrate(fitting, &folds, decomposition, model, err);
}

/* A site with too few spectra to learn from is as unknown to the model as a new one. */
static Factor known_sites(const Cohort *labelled, Model *model)
{
    if (model->site_label == LABEL_COUNT)
        return (Factor){0};
    Factor sites = cohort_factor(labelled, model->site_label);
    g_autofree int *sizes = g_new0(int, sites.count), *codes = g_new(int, sites.count);
    for (int i = 0; i < cohort_size(labelled); i++)
        sizes[sites.codes[i]]++;
    for (int s = 0; s < sites.count; s++) {
        codes[s] = sizes[s] < SITE_LEAST_SPECTRA ? -1 : (int)model->sites->len;
        if (codes[s] >= 0)
            g_ptr_array_add(model->sites, g_strdup(sites.names->pdata[s]));
    }
    for (int i = 0; i < cohort_size(labelled); i++)
        sites.codes[i] = codes[sites.codes[i]];
    sites.count = (int)model->sites->len;
    return sites;
}

static bool fit_variant(Fitting fitting, const Cohort *cohort, const Distribution *distribution,
                        Model *model, Error *err)
{
    const Problem *problem = fitting.problem;
    const Variant *variant = model_variant(model);
    Configuration configuration = {.variant = variant};
    if (!problem && variant->method->traits & SUPERVISED)
        return error_set(err, ERROR_INPUT, "%s: %s learns from classes, and the spectra have none",
                         variant->place, variant->label);
    if (!choose_count(&fitting, variant, &configuration.count, err)
        || !harmonise_label(fitting.settings, fitting.labelled, &model->site_label, err)
        || (problem && model->site_label != LABEL_COUNT
            && !harmonise_check_classes(fitting.labelled, model->site_label, problem->labels, err)))
        return false;
    model->training_count = problem ? problem->size : cohort_size(cohort);
    g_auto(Factor) sites = known_sites(fitting.labelled, model);
    g_auto(SpectrumSet) set = spectrum_set(
        model->settings, cohort, problem ? problem->members : NULL, model->training_count, &sites);
    set.shares_gram = false; /* a model stands alone */
    fitting.set = &set;
    Request request = {&configuration,
                       1,
                       &set,
                       problem ? (int)problem->classes->len : 0,
                       rng_named(fitting.settings->seed, "model"),
                       .distribution = variant->method->traits & DISTRIBUTES ? distribution : NULL,
                       .monitor = fitting.monitor};
    g_auto(Decomposition) decomposition = {0};
    /* A failed fit leaves its cause in `err`. */
    if (!decompose(&request, problem ? problem->labels : NULL, &decomposition, err)
        || decomposition.features->failure
        || (problem && !fit_classifier(&fitting, &request, &decomposition, model, err)))
        return false;
    model->feature_count = (int)decomposition.features->values.rows;
    model->pipeline = decomposition.pipeline;
    decomposition.pipeline = (Pipeline){0};
    return calibrate_novelty(&fitting, model, err)
           && (!problem
               || (take_fingerprints(&fitting, model, err)
                   && model_summarise(model, &set, view_of(&decomposition.features->values),
                                      problem->labels, fitting.labelled, err)));
}

/* Keeps what new files need in order to be treated like the training files. */
static void remember_cohort(const Settings *settings, const Cohort *cohort, Model *model)
{
    settings_override(model->settings, settings,
                      SHAPES_ANY | GROUP_PREPROCESS | GROUP_MODEL | GROUP_RANDOM);
    provenance_add(model->provenance, model->settings, cohort);
    protocol_record(model->provenance, cohort);
    model->frame->intensity.rows = cohort->intensity.rows;
    model->frame->axis = axis_copy(&cohort->axis);
    model->frame->simulated = cohort->simulated;
}

static GPtrArray *only_problem(const Settings *settings, const Cohort *cohort, Error *err)
{
    g_autoptr(GPtrArray) problems = problems_resolve(settings, cohort, err);
    if (problems && problems->len > 1)
        return error_null(err, ERROR_INPUT,
                          "%s: a model is for one problem: choose it with --problem",
                          settings_place(settings, "problems"));
    return g_steal_pointer(&problems);
}

static bool fit_cohort(const Cohort *cohort, const Distribution *distribution,
                       const Monitor *monitor, Model *model, Error *err)
{
    model->variants = variants_resolve(model->settings, SEARCH_CHEAP_METHODS, err);
    if (!model->variants)
        return false;
    if (model->variants->len > 1)
        return error_set(err, ERROR_INPUT,
                         "a model has one method: give it with --methods, or give the folder of a "
                         "finished study to take its winner");
    if (!recipes_refuse(model->settings, "fit", err))
        return false;
    Fitting fitting = {model_variant(model)->settings, monitor, .labelled = cohort};
    g_autoptr(GPtrArray) problems = NULL;
    if (cohort->labels[LABEL_CLASS] || model->settings->problems) {
        problems = only_problem(model->settings, cohort, err);
        if (!problems)
            return false;
        fitting.problem = problems->pdata[0];
        fitting.labelled = fitting.problem->cohort;
    }
    return pipeline_check_signs(model->settings, cohort, model->variants, NULL, err)
           && fit_variant(fitting, cohort, distribution, model, err);
}

Model *model_fit(const Settings *settings, const Cohort *cohort, const Distribution *distribution,
                 const Monitor *monitor, Error *err)
{
    g_autoptr(Model) model = model_new();
    remember_cohort(settings, cohort, model);
    return fit_cohort(cohort, distribution, monitor, model, err) ? g_steal_pointer(&model) : NULL;
}
