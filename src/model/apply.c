/* A Model at work, on a block of cases at a time so that memory stays flat. */
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "core/threads.h"
#include "linalg/nnls.h"
#include "model/model.h"

enum { BLOCK_VALUES = 1 << 16, LEAST_BLOCK = 128 };

typedef struct {
    const Model *model;
    const spectrial_predictions *into;
    ptrdiff_t first; /* among all the cases */
    Subset subset;
    bool *filled;
} CaseBlock;

static void put_columns(const CaseBlock *block, View values, double *all)
{
    for (ptrdiff_t j = 0; all && j < values.cols; j++)
        for (ptrdiff_t i = 0; i < values.rows; i++)
            all[(block->first + j) * values.rows + i] =
                block->filled[j] ? view_column(values, j)[i] : NAN;
}

static bool put_classes(const CaseBlock *block, View features, Error *err)
{
    int classes = (int)block->model->classes->len, *predicted = block->into->predicted;
    g_auto(Matrix) scores = {0};
    if (classes
        && !stage_lda.transform(&block->model->pipeline.fits[STAGE_LDA],
                                &(Cases){.spectra = features}, 0, &scores, err))
        return false;
    g_autofree int *winners = scores_winners(view_of(&scores));
    for (ptrdiff_t j = 0; predicted && j < features.cols; j++)
        predicted[block->first + j] = classes && block->filled[j] ? winners[j] : -1;
    scores_to_log_odds(&scores, DIGITS_OF_LIBRARY);
    log_odds_to_posteriors(&scores, block->model->calibration);
    put_columns(block, view_of(&scores), block->into->posteriors);
    return true;
}

/* Proportions shown to people are never negative, whichever projection gives the features. */
static bool put_proportions(const CaseBlock *block, Error *err)
{
    if (!block->into->proportions || !model_mixes(block->model))
        return true;
    g_auto(Matrix) weights = {0};
    if (!nnls_solve(fit_part(&block->model->pipeline.fits[STAGE_METHOD], "source"),
                    block->subset.cases.spectra, &weights, err))
        return false;
    for (ptrdiff_t j = 0; j < weights.cols; j++) {
        double *column = matrix_column(&weights, j), sum = 0;
        for (ptrdiff_t k = 0; k < weights.rows; k++)
            sum += column[k];
        for (ptrdiff_t k = 0; k < weights.rows; k++)
            column[k] = sum > 0 ? column[k] / sum : NAN;
    }
    put_columns(block, view_of(&weights), block->into->proportions);
    return true;
}

static bool put_novelty(const CaseBlock *block, Error *err)
{
    if (!block->into->novelty)
        return true;
    double *novelty = block->into->novelty + block->first;
    if (!novelty_distances(&block->model->novelty, block->subset.cases.spectra, novelty, err))
        return false;
    for (ptrdiff_t j = 0; j < block->subset.copy.cols; j++)
        novelty[j] = block->filled[j] ? novelty[j] / block->model->novelty_threshold : NAN;
    return true;
}

static bool apply_block(CaseBlock *block, Error *err)
{
    const Model *model = block->model;
    const Pipeline *pipeline = &model->pipeline;
    const Fit *fit = &pipeline->fits[STAGE_METHOD];
    Subset *subset = &block->subset;
    int learnt = steps_first_learning(fit->settings, 0);
    g_auto(Matrix) features = {0};
    subset->cases.spectra = view_of(&subset->copy);
    if (!steps_treat(fit->settings, 0, learnt, subset->cases.axis, block->first, &subset->copy,
                     block->filled, err)
        || !pipeline_treat(pipeline, learnt, NOVELTY_STEP, subset, err) || !put_novelty(block, err)
        || !pipeline_treat(pipeline, NOVELTY_STEP, STEP_COUNT, subset, err)
        || !pipeline->stages[STAGE_METHOD]->transform(fit, &subset->cases, fit->components,
                                                      &features, err))
        return false;
    put_columns(block, view_of(&features), block->into->features);
    return put_classes(block, view_of(&features), err) && put_proportions(block, err);
}

/* The place of that name, or else of the only one that differs in letter case; or -1. */
static int find_name(const GPtrArray *names, const char *name)
{
    int similar = -1, count = 0;
    for (guint s = 0; s < names->len; s++) {
        if (strcmp(names->pdata[s], name) == 0)
            return (int)s;
        if (text_same_name(names->pdata[s], name) && !count++)
            similar = (int)s;
    }
    return count == 1 ? similar : -1;
}

int model_find_site(const Model *model, const Cohort *cases, int j)
{
    const char *site =
        model->site_label == LABEL_COUNT ? NULL : cohort_label(cases, model->site_label, j);
    return site ? find_name(model->sites, site) : -1;
}

int model_find_class(const Model *model, const char *label)
{
    Error unused; /* the fit has checked the mergers */
    const Node *merge = model->settings->merge;
    g_autoptr(GPtrArray) mergers = merge ? node_entries(merge, "merge", "", &unused) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) classes = g_array_new(FALSE, FALSE, sizeof(int));
    for (int c = 0; c < (int)model->classes->len; c++) {
        g_ptr_array_add(names, g_strdup(model->classes->pdata[c]));
        g_array_append_val(classes, c);
        for (guint m = 0; mergers && m < mergers->len; m++) {
            const Node *merger = mergers->pdata[m];
            g_autoptr(GPtrArray) parts = g_str_equal(merger->key, model->classes->pdata[c])
                                             ? node_words(merger, merger->key, &unused)
                                             : NULL;
            for (guint p = 0; parts && p < parts->len; p++) {
                const char *part = ((const Node *)parts->pdata[p])->text;
                if (text_same_name(part, merger->key))
                    continue;
                g_ptr_array_add(names, g_strdup(part));
                g_array_append_val(classes, c);
            }
        }
    }
    int place = find_name(names, label);
    return place < 0 ? -1 : g_array_index(classes, int, place);
}

static ptrdiff_t block_size(const Cohort *cases)
{
    return MAX(LEAST_BLOCK, BLOCK_VALUES / cases->intensity.rows);
}

static ptrdiff_t block_count(const Cohort *cases)
{
    return (cohort_size(cases) + block_size(cases) - 1) / block_size(cases);
}

static View block_from(const Cohort *cases, ptrdiff_t first)
{
    return view_columns(cases->intensity, first,
                        MIN(block_size(cases), cohort_size(cases) - first));
}

typedef struct {
    const Model *model;
    const Cohort *cases;
    bool *trained;
    uint64_t *fingerprints;
} Recognition;

/* Fingerprints are taken after the steps that learn nothing, as they were in training. */
static bool recognise_block(void *user, ptrdiff_t index, Error *err)
{
    const Recognition *r = user;
    const Settings *settings = model_variant(r->model)->settings;
    ptrdiff_t first = index * block_size(r->cases);
    g_auto(Matrix) spectra = {0};
    return matrix_copy(block_from(r->cases, first), &spectra, err)
           && steps_treat(settings, 0, steps_first_learning(settings, 0), &r->model->frame->axis,
                          first, &spectra, NULL, err)
           && fingerprints_find(&r->model->fingerprints, view_of(&spectra), r->trained + first,
                                r->fingerprints + first, err);
}

bool model_recognise(const Model *model, const Cohort *cases, int threads, bool *trained,
                     uint64_t *fingerprints, Error *err)
{
    return threads_run(block_count(cases), threads, recognise_block,
                       &(Recognition){model, cases, trained, fingerprints}, err);
}

typedef struct {
    const Model *model;
    const Cohort *cases;
    const spectrial_predictions *into;
    const int *sites;
} Application;

static bool apply_nth_block(void *user, ptrdiff_t index, Error *err)
{
    const Application *a = user;
    ptrdiff_t first = index * block_size(a->cases);
    View spectra = block_from(a->cases, first);
    g_autofree bool *filled = g_new0(bool, spectra.cols);
    Cases known = {.axis = &a->model->frame->axis, .sites = a->sites + first, .first = first};
    CaseBlock block = {a->model, a->into, first, {.cases = known}, filled};
    bool ok = matrix_copy(spectra, &block.subset.copy, err) && apply_block(&block, err);
    subset_free(&block.subset);
    return ok;
}

bool model_apply(const Model *model, const Cohort *cases, int threads,
                 const spectrial_predictions *into, Error *err)
{
    int n = cohort_size(cases);
    g_autofree int *sites = g_new(int, n);
    for (int j = 0; j < n; j++) {
        sites[j] = model_find_site(model, cases, j);
        if (into->harmonised)
            into->harmonised[j] = sites[j] >= 0;
    }
    return threads_run(block_count(cases), threads, apply_nth_block,
                       &(Application){model, cases, into, sites}, err);
}
