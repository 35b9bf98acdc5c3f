/* Fitting a Model to all of a problem's spectra. */
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "design/problems.h"
#include "import/protocol.h"
#include "model/model.h"
#include "store/provenance.h"
#include "study/study.h"

enum { NOVELTY_FOLDS = 5 };

typedef struct {
    const Settings *settings;
    const Monitor *monitor;
    const Cohort *labelled; /* the labels of the training spectra */
    const Problem *problem; /* NULL without classes */
    Selection training;     /* its columns are those of `labelled` */
} Fitting;

/* The first that names a single count, in the order that a study follows. */
static bool choose_count(const Fitting *fitting, const Variant *variant, int *count, Error *err)
{
    const Settings *settings = fitting->settings;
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

/* Harmonises the listed training spectra as `harmoniser` says or, with `learn`, as they teach it.
 */
static bool harmonised(const Fitting *fitting, const int *columns, int count, bool learn,
                       Harmoniser *harmoniser, Matrix *spectra, Error *err)
{
    const Selection *training = &fitting->training;
    if (!matrix_gather(training->spectra, columns, count, spectra, err))
        return false;
    if (!training->sites)
        return true;
    g_autofree int *sites = g_new(int, count);
    for (int j = 0; j < count; j++)
        sites[j] = training->sites[columns[j]];
    if (learn
        && !harmoniser_learn(fitting->settings->harmonise, view_of(spectra), sites,
                             training->site_count, harmoniser, err))
        return false;
    harmoniser_apply(harmoniser, spectra, sites);
    return true;
}

/* Learns from the spectra outside `fold`, and appends the distances of those inside it. */
static bool learn_novelty(const Fitting *fitting, const int *fold_of, int fold, Novelty *novelty,
                          GArray *held_out, Error *err)
{
    int n = cohort_size(fitting->labelled), kept = 0, first_out = n;
    g_autofree int *columns = g_new(int, n);
    for (int i = 0; i < n; i++)
        columns[fold_of[i] == fold ? --first_out : kept++] = i;
    g_auto(Harmoniser) harmoniser = {0};
    g_auto(Matrix) learnt = {0}, tested = {0};
    guint known = held_out->len;
    g_array_set_size(held_out, known + n - kept);
    return harmonised(fitting, columns, kept, true, &harmoniser, &learnt, err)
           && novelty_learn(&learnt, fitting->monitor, novelty, err)
           && (kept == n
               || (harmonised(fitting, columns + kept, n - kept, false, &harmoniser, &tested, err)
                   && novelty_distances(novelty, view_of(&tested),
                                        &g_array_index(held_out, double, known), err)));
}

static bool calibrate_novelty(const Fitting *fitting, Model *model, Error *err)
{
    int n = cohort_size(fitting->labelled);
    g_auto(Factor) patients = cohort_factor(fitting->labelled, LABEL_PATIENT);
    g_autofree int *one_class = g_new0(int, n), *fold_of = g_new(int, n);
    g_autoptr(GArray) held_out = g_array_new(FALSE, FALSE, sizeof(double));
    int folds = MIN(NOVELTY_FOLDS, patients.count);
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

static bool fit_classifier(const Fitting *fitting, int count, Model *model, Error *err)
{
    g_auto(Matrix) features = {0};
    if (!pipeline_features(&model->pipeline, &fitting->training, &count, 1, &features, err))
        return false;
    model->feature_count = (int)features.rows;
    if (!fitting->problem)
        return true;
    for (guint c = 0; c < fitting->problem->classes->len; c++)
        g_ptr_array_add(model->classes, g_strdup(fitting->problem->classes->pdata[c]));
    LdaOptions options = {fitting->training.class_count, fitting->settings->priors,
                          fitting->settings->shrinkage};
    return lda_fit(view_of(&features), fitting->problem->labels, options, &model->lda, err);
}

/* A site with too few spectra to learn from is as unknown to the model as a new one. */
static void keep_seen_sites(const Factor *sites, Model *model)
{
    Harmoniser *harmoniser = &model->pipeline.harmoniser;
    size_t bytes = sizeof(double) * harmoniser->scale.rows;
    int kept = 0;
    for (int s = 0; s < sites->count; s++) {
        if (!harmoniser->seen[s])
            continue;
        memmove(matrix_column(&harmoniser->scale, kept), matrix_column(&harmoniser->scale, s),
                bytes);
        memmove(matrix_column(&harmoniser->offset, kept), matrix_column(&harmoniser->offset, s),
                bytes);
        harmoniser->seen[kept++] = true;
        g_ptr_array_add(model->sites, g_strdup(sites->names->pdata[s]));
    }
    harmoniser->scale.cols = harmoniser->offset.cols = kept;
}

static bool fit_variant(Fitting fitting, const Variant *variant, const Distribution *distribution,
                        Model *model, Error *err)
{
    PipelineRequest request = {.settings = fitting.settings,
                               .variant = variant,
                               .rng = rng_named(fitting.settings->seed, "model"),
                               .distribution =
                                   variant->method->traits & DISTRIBUTES ? distribution : NULL,
                               .monitor = fitting.monitor};
    if (!fitting.problem && variant->method->traits & SUPERVISED)
        return error_set(err, ERROR_INPUT, "%s: %s learns from classes, and the spectra have none",
                         variant->place, variant->label);
    if (!choose_count(&fitting, variant, &request.sources, err)
        || !pipeline_site_label(fitting.settings, fitting.labelled, &model->site_label, err))
        return false;
    if (fitting.problem && model->site_label != LABEL_COUNT
        && !harmoniser_check_classes(fitting.labelled, model->site_label, fitting.problem->labels,
                                     err))
        return false;
    g_auto(Factor) sites = {0};
    if (model->site_label != LABEL_COUNT)
        sites = cohort_factor(fitting.labelled, model->site_label);
    fitting.training.sites = sites.codes;
    fitting.training.site_count = sites.count;
    model->label = g_strdup(variant->label);
    model->training_count = cohort_size(fitting.labelled);
    if (!pipeline_fit(&request, &fitting.training, &model->pipeline, err)
        || !fit_classifier(&fitting, request.sources, model, err))
        return false;
    keep_seen_sites(&sites, model);
    return calibrate_novelty(&fitting, model, err);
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
    if (problems && problems->len > 1) {
        error_record(err, ERROR_INPUT, "%s: a model is for one problem: choose it with --problem",
                     settings_place(settings, "problems"));
        return NULL;
    }
    return g_steal_pointer(&problems);
}

static bool fit_cohort(const Settings *settings, const Cohort *cohort,
                       const Distribution *distribution, const Monitor *monitor, Model *model,
                       Error *err)
{
    g_autoptr(GArray) variants = variants_resolve(settings, STUDY_USUAL_METHODS, err);
    if (!variants)
        return false;
    if (variants->len > 1)
        return error_set(err, ERROR_INPUT,
                         "a model has one method: give it with --methods, or give the folder of a "
                         "finished study to take its winner");
    const Variant *variant = &g_array_index(variants, Variant, 0);
    Fitting fitting = {settings, monitor, cohort, .training = {.spectra = cohort->intensity}};
    g_autoptr(GPtrArray) problems = NULL;
    g_auto(Matrix) members = {0};
    if (cohort->labels[LABEL_CLASS] || settings->problems) {
        problems = only_problem(settings, cohort, err);
        if (!problems)
            return false;
        const Problem *problem = fitting.problem = problems->pdata[0];
        if (problem->size < cohort_size(cohort)) {
            if (!matrix_gather(cohort->intensity, problem->members, problem->size, &members, err))
                return false;
            fitting.training.spectra = view_of(&members);
        }
        fitting.labelled = problem->cohort;
        fitting.training.labels = problem->labels;
        fitting.training.class_count = (int)problem->classes->len;
    }
    return study_check_signs(settings, cohort, variant->method, err)
           && fit_variant(fitting, variant, distribution, model, err);
}

Model *model_fit(const Settings *settings, const Cohort *cohort, const Distribution *distribution,
                 const Monitor *monitor, Error *err)
{
    g_autoptr(Model) model = model_new();
    if (!fit_cohort(settings, cohort, distribution, monitor, model, err))
        return NULL;
    remember_cohort(settings, cohort, model);
    return g_steal_pointer(&model);
}
