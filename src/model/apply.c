/* A Model at work, on a block of cases at a time so that memory stays flat. */
#include <math.h>
#include <string.h>

#include "core/text.h"
#include "linalg/nnls.h"
#include "model/model.h"
#include "steps/preprocess.h"

enum { BLOCK_VALUES = 1 << 16, LEAST_BLOCK = 128 };

typedef struct {
    const Model *model;
    const spectrial_predictions *into;
    ptrdiff_t first; /* among all the cases */
    Matrix spectra;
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
    if (classes && !lda_scores(&block->model->lda, features, &scores, err))
        return false;
    for (ptrdiff_t j = 0; predicted && j < features.cols; j++)
        predicted[block->first + j] =
            classes && block->filled[j] ? scores_winner(matrix_column(&scores, j), classes) : -1;
    for (ptrdiff_t j = 0; j < scores.cols; j++) {
        double *column = matrix_column(&scores, j);
        scores_to_log_odds(column, classes);
        for (int c = 0; c < classes; c++)
            column[c] = log_odds_to_probability(column[c]);
    }
    put_columns(block, view_of(&scores), block->into->posteriors);
    return true;
}

/* Proportions shown to people are never negative, whichever projection gives the features. */
static bool put_proportions(const CaseBlock *block, Error *err)
{
    if (!block->into->proportions || !model_mixes(block->model))
        return true;
    g_auto(Matrix) weights = {0};
    if (!nnls_solve(fit_part(&block->model->pipeline.fit, "source"), view_of(&block->spectra),
                    &weights, err))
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
    if (!novelty_distances(&block->model->novelty, view_of(&block->spectra), novelty, err))
        return false;
    for (ptrdiff_t j = 0; j < block->spectra.cols; j++)
        novelty[j] = block->filled[j] ? novelty[j] / block->model->novelty_threshold : NAN;
    return true;
}

static bool apply_block(CaseBlock *block, const int *sites, Error *err)
{
    const Model *model = block->model;
    const Pipeline *pipeline = &model->pipeline;
    if (!preprocess_spectra(&block->spectra, &model->frame->axis, model->settings, block->filled,
                            err))
        return false;
    if (model->site_label != LABEL_COUNT)
        harmoniser_apply(&pipeline->harmoniser, &block->spectra, sites);
    g_auto(Matrix) features = {0};
    if (!put_novelty(block, err) || !sign_rule_apply(&pipeline->sign, &block->spectra, err)
        || !pipeline->method->transform(&pipeline->fit,
                                        &(Cases){.spectra = view_of(&block->spectra)},
                                        pipeline->fit.components, &features, err))
        return false;
    put_columns(block, view_of(&features), block->into->features);
    return put_classes(block, view_of(&features), err) && put_proportions(block, err);
}

/* The training site of that name, or else the only one that differs in letter case; or -1. */
static int find_site(const GPtrArray *sites, const char *name)
{
    int similar = -1, count = 0;
    for (guint s = 0; s < sites->len; s++) {
        if (strcmp(sites->pdata[s], name) == 0)
            return (int)s;
        if (text_same_name(sites->pdata[s], name) && !count++)
            similar = (int)s;
    }
    return count == 1 ? similar : -1;
}

bool model_apply(const Model *model, const Cohort *cases, const spectrial_predictions *into,
                 Error *err)
{
    int n = cohort_size(cases);
    g_autofree int *sites = g_new(int, n);
    for (int j = 0; j < n; j++) {
        const char *site =
            model->site_label == LABEL_COUNT ? NULL : cohort_label(cases, model->site_label, j);
        sites[j] = site ? find_site(model->sites, site) : -1;
        if (into->harmonised)
            into->harmonised[j] = sites[j] >= 0;
    }
    ptrdiff_t step = MAX(LEAST_BLOCK, BLOCK_VALUES / cases->intensity.rows);
    for (ptrdiff_t first = 0; first < n; first += step) {
        g_autofree bool *filled = g_new0(bool, step);
        CaseBlock block = {model, into, first, .filled = filled};
        bool ok = matrix_copy(view_columns(cases->intensity, first, MIN(step, n - first)),
                              &block.spectra, err)
                  && apply_block(&block, sites + first, err);
        matrix_free(&block.spectra);
        if (!ok)
            return false;
    }
    return true;
}
