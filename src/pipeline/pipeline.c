#include "pipeline/pipeline.h"

#include <math.h>
#include <string.h>

#include "steps/negatives.h"

Pipeline pipeline_of(const Settings *settings, const Method *method)
{
    Pipeline pipeline = {.stages[STAGE_METHOD] = method};
    bool is_signed = !method || method->traits & SIGNED;
    for (int s = 0; s < STAGE_COUNT; s++) {
        pipeline.fits[s].settings = settings;
        if (s < STEP_COUNT && steps[s]->use(settings) != STEP_OFF
            && !(is_signed && steps[s]->traits & FOR_UNSIGNED))
            pipeline.stages[s] = steps[s];
    }
    return pipeline;
}

void pipeline_free(Pipeline *pipeline)
{
    for (int s = 0; s < STAGE_COUNT; s++)
        fit_free(&pipeline->fits[s]);
    g_clear_pointer(&pipeline->gram_members, g_free);
}

bool pipeline_shares_gram(const Pipeline *pipeline, const SpectrumSet *set)
{
    /* An unsigned method wants it for its starting SVD, which forms none of a larger order. */
    enum { MOST_UNSIGNED_SPECTRA = 2400 };
    unsigned traits = pipeline->stages[STAGE_METHOD]->traits;
    for (int s = set->treated; s < STEP_COUNT; s++)
        if (pipeline->stages[s]
            && (s != STEP_AT_negatives || negatives_changed(&pipeline->fits[s]) > 0))
            return false;
    return set->shares_gram && traits & USES_GRAM
           && (traits & SIGNED || set->size <= MIN(set->spectra.rows, MOST_UNSIGNED_SPECTRA));
}

bool pipeline_fit_stage(Pipeline *pipeline, int stage, const Training *train, Error *err)
{
    Fit *fit = &pipeline->fits[stage];
    return fit_init(fit, 0, err) && pipeline->stages[stage]->fit(train, 0, fit, err);
}

bool pipeline_learn_steps(Pipeline *pipeline, const SpectrumSet *set, int end, Subset *training,
                          Error *err)
{
    if (!subset_fetch(set, training, err))
        return false;
    for (int s = set->treated; s < end; s++) {
        Training train = {.spectra = training->cases.spectra,
                          .axis = set->axis,
                          .sites = training->sites,
                          .site_count = set->site_count};
        bool learns =
            pipeline->stages[s] && steps[s]->use(pipeline->fits[s].settings) == STEP_LEARNS;
        if ((learns && !pipeline_fit_stage(pipeline, s, &train, err))
            || !pipeline_treat(pipeline, s, s + 1, training, err))
            return false;
    }
    return true;
}

bool pipeline_treat(const Pipeline *pipeline, int first, int end, Subset *subset, Error *err)
{
    for (int s = first; s < end; s++) {
        if (!pipeline->stages[s])
            continue;
        if ((!subset->copy.data && !matrix_copy(subset->cases.spectra, &subset->copy, err))
            || !steps[s]->treat(&pipeline->fits[s], &subset->cases, &subset->copy, err))
            return false;
        subset->cases.spectra = view_of(&subset->copy);
    }
    return true;
}

bool pipeline_sources(const Pipeline *pipeline, int k, Matrix *sources, Error *err)
{
    View all = fit_part(&pipeline->fits[STAGE_METHOD], "source");
    return !all.data
           || negatives_display(&pipeline->fits[STEP_AT_negatives], view_columns(all, 0, k),
                                sources, err);
}

/* Learns the steps, and fits the orders after them. */
static bool fit_orders(const Request *request, const int *labels, const FitOrder *orders,
                       int order_count, Pipeline *pipeline, Error *err)
{
    const Variant *variant = request->configurations->variant;
    const Method *method = variant->method;
    g_auto(Subset) training = subset_of(request->set, labels);
    int n = training.count;
    bool supervised = method->traits & SUPERVISED;
    Training train = {.labels = supervised ? training.labels : NULL,
                      .class_count = supervised ? request->class_count : 0,
                      .scaled = variant->settings->scale >= 0,
                      .options = variant->options,
                      .iterations = variant->iterations && request->iterations
                                        ? request->iterations
                                        : variant->iterations,
                      .precision = variant->precision,
                      .distribution = request->distribution,
                      .monitor = request->monitor};
    g_auto(Matrix) gram = {0};
    pipeline_free(pipeline);
    *pipeline = pipeline_of(variant->settings, method);
    pipeline->gram_only = !request->distribution && pipeline_shares_gram(pipeline, request->set)
                          && method->traits & GRAM_SUFFICES && !request->needs_sources;
    if (!pipeline->gram_only
        && !pipeline_learn_steps(pipeline, request->set, STEP_COUNT, &training, err))
        return false;
    if (!request->distribution && pipeline_shares_gram(pipeline, request->set)) {
        if (!spectrum_set_gram(request->set, request->monitor, &train.gram, err)
            || !gram_block(train.gram, training.members, n, training.members, n, &gram, err))
            return false;
        train.gram = view_of(&gram);
        if (method->traits & GRAM_SUFFICES) {
            pipeline->gram_members = g_memdup2(training.members, sizeof(int) * n);
            pipeline->gram_count = n;
        }
    }
    train.spectra = training.cases.spectra;
    train.lent = request->lends_spectra && !training.copy.data;
    return order_count == 0 || method_fit(method, &train, orders, order_count, err);
}

bool pipeline_fit_together(const Request *request, const int *labels, const FitOrder *orders,
                           int order_count, Error *err)
{
    g_auto(Pipeline) steps_alone = {0};
    return fit_orders(request, labels, orders, order_count, &steps_alone, err);
}

static bool pipeline_fit(const Request *request, const int *labels, int count, Pipeline *pipeline,
                         Error *err)
{
    const Settings *settings = request->configurations->variant->settings;
    Fit *fit = &pipeline->fits[STAGE_METHOD];
    Rng rng = request->rng;
    bool made = request->made && request->made->parts;
    bool ok = fit_orders(request, labels, &(FitOrder){MAX(count, 1), &rng, fit}, made ? 0 : 1,
                         pipeline, err);
    if (made) {
        *fit = *request->made;
        *request->made = (Fit){0};
    }
    fit->settings = settings;
    fit->non_negative = settings->projection == PROJECTION_NON_NEGATIVE;
    return ok;
}

/* Keeps the error as the configuration's own; false if it must end the run instead. */
static bool note_failure(Features *features, const Error *err)
{
    matrix_free(&features->values);
    features->failure = g_strdup(err->message);
    return error_is_failed_fit(err);
}

static void borrow_rows(Features *features, const Matrix *from, ptrdiff_t rows)
{
    features->values = (Matrix){from->data, rows, from->cols, from->stride};
    features->borrowed = true;
}

/* A spectrum's features never depend on its companions, so both sides go at once. */
static bool project_all(const Request *request, const int *counts, int total,
                        Decomposition *decomposition, Error *err)
{
    const Pipeline *pipeline = &decomposition->pipeline;
    const Fit *fit = &pipeline->fits[STAGE_METHOD];
    SpectrumSet *set = request->set;
    g_auto(Subset) all = subset_of(set, NULL);
    g_auto(Matrix) cross = {0};
    g_autofree double *squares = g_new(double, set->size);
    if (pipeline->gram_members) {
        if (!gram_block(view_of(&set->gram), pipeline->gram_members, pipeline->gram_count,
                        all.members, all.count, &cross, err))
            return false;
        for (int j = 0; j < set->size; j++)
            squares[j] = matrix_column(&set->gram, j)[j];
        all.cases.cross = view_of(&cross);
        all.cases.squares = squares;
    }
    if (!pipeline->gram_only
        && !(subset_fetch(set, &all, err)
             && pipeline_treat(pipeline, set->treated, STEP_COUNT, &all, err)))
        return false;
    const Method *method = pipeline->stages[STAGE_METHOD];
    for (int c = total - 1; c >= 0; c--) {
        Features *features = &decomposition->features[c];
        const Matrix *larger = c + 1 < total ? &features[1].values : &(Matrix){0};
        memcpy(features->diagnostics, matrix_column(&fit->diagnostics, MAX(counts[c], 1) - 1),
               sizeof features->diagnostics);
        if (larger->data && (counts[c] == counts[c + 1] || set->rotated_from))
            borrow_rows(features, larger, larger->rows - (counts[c + 1] - counts[c]));
        else if (!method->transform(fit, &all.cases, counts[c], &features->values, err)
                 && !note_failure(features, err))
            return false;
    }
    decomposition->widest =
        set->rotated_from ? view_of(&decomposition->features[total - 1].values) : (View){0};
    return true;
}

/* In a rotated set, the features of an unsupervised method are there already. */
static void take_coordinates(const Request *request, Decomposition *decomposition)
{
    const Matrix *all = &request->set->own;
    for (int c = 0; c < request->total; c++) {
        Features *features = &decomposition->features[c];
        int count = request->configurations[c].count;
        borrow_rows(features, all, count ? MIN(count, all->rows) : all->rows);
        for (int d = 0; d < DIAGNOSTIC_COUNT; d++)
            features->diagnostics[d] =
                d == DEAD_COMPONENTS && count ? (double)(count - features->values.rows) : NAN;
        decomposition->widest = view_of(&features->values);
    }
}

bool decompose(const Request *request, const int *labels, Decomposition *decomposition, Error *err)
{
    const Method *method = request->configurations->variant->method;
    int total = request->total, training = 0;
    *decomposition = (Decomposition){.features = g_new0(Features, total), .total = total};
    if (request->set->rotated_from) {
        decomposition->fitted = g_memdup2(labels, sizeof(int) * request->set->size);
        if (!(method->traits & SUPERVISED)) {
            take_coordinates(request, decomposition);
            return true;
        }
    }
    for (int i = 0; i < request->set->size; i++)
        training += !labels || labels[i] >= 0;
    /* Only an inner fold can have fewer spectra than sources. */
    int most =
        training < request->set->size ? method_largest_count(method, G_MAXINT, training) : G_MAXINT;
    most = request->set->rotated_from ? MIN(most, (int)request->set->spectra.rows) : most;
    g_autofree int *counts = g_new(int, total);
    for (int c = 0; c < total; c++)
        counts[c] = MIN(request->configurations[c].count, most);
    /* Ranks that share a fit cannot go on to a smaller one, since not all of them may know. */
    while (!pipeline_fit(request, labels, counts[total - 1], &decomposition->pipeline, err)) {
        if (request->distribution || !note_failure(&decomposition->features[--total], err))
            return false;
        if (total == 0)
            return true;
    }
    return project_all(request, counts, total, decomposition, err);
}

void decomposition_free(Decomposition *decomposition)
{
    pipeline_free(&decomposition->pipeline);
    for (int c = 0; c < decomposition->total; c++) {
        if (!decomposition->features[c].borrowed)
            matrix_free(&decomposition->features[c].values);
        g_free(decomposition->features[c].failure);
    }
    g_free(decomposition->features);
    g_free(decomposition->fitted);
    *decomposition = (Decomposition){0};
}
