#include "pipeline/classify.h"

#include <string.h>

#include "measures/metrics.h"

static bool train_lda(const Request *request, const Decomposition *decomposition, int c,
                      const int *labels, Downdate *shared, Lda *lda, Error *err)
{
    const Configuration *configuration = &request->configurations[c];
    const Features *features = &decomposition->features[c];
    LdaOptions options = lda_options(configuration->variant->settings, request->class_count);
    if (features->failure)
        return error_set(err, ERROR_NUMERIC, "%s", features->failure);
    if (!monitor_continue(request->monitor, err))
        return false;
    if (decomposition->widest.data) {
        options.dimensions =
            configuration->count ? configuration->count : request->set->rotated_from;
        if (!shared->priors
            && !downdate_init(decomposition->widest, decomposition->fitted, labels, options, shared,
                              err))
            return false;
        if (downdate_lda(shared, features->values.rows, options, lda))
            return true;
    }
    return lda_fit(view_of(&features->values), labels, options, lda, err);
}

bool classify(const Request *request, const Decomposition *decomposition, int c, const int *labels,
              Downdate *shared, Lda *lda, Matrix *scores, Error *err)
{
    return train_lda(request, decomposition, c, labels, shared, lda, err)
           && lda_scores(lda, view_of(&decomposition->features[c].values), scores, err);
}

/* Gathers configuration c's features as the test members' copy. The widest serve every count. */
static bool gather_features(const Decomposition *decomposition, int c, Subset *test, Error *err)
{
    View widest = decomposition->widest;
    if (widest.data && test->copy.data)
        return true;
    matrix_free(&test->copy);
    return matrix_gather(widest.data ? widest : view_of(&decomposition->features[c].values),
                         test->members, test->count, &test->copy, err);
}

/* Puts the scores of the `test` members in `pooled`, and their labels in `scored`. */
static bool score_fold(const Request *request, const Decomposition *decomposition, int c,
                       const int *train, Subset *test, Downdate *shared, Matrix *pooled,
                       int *scored, Error *err)
{
    g_auto(Lda) lda = {0};
    g_auto(Matrix) scores = {0};
    if (!train_lda(request, decomposition, c, train, shared, &lda, err)
        || !gather_features(decomposition, c, test, err)
        || !lda_scores(&lda, view_rows(view_of(&test->copy), 0, lda.weights.rows), &scores, err))
        return false;
    for (int j = 0; j < test->count; j++) {
        ptrdiff_t at = (ptrdiff_t)c * request->set->size + test->members[j];
        scored[at] = test->labels[j];
        memcpy(matrix_column(pooled, at), matrix_column(&scores, j), sizeof(double) * scores.rows);
    }
    return true;
}

bool cross_validate(const Request *request, const Decomposition *outer, bool refits,
                    const Population *training, const int *fold_of, int folds, Validated *found,
                    Error *err)
{
    ptrdiff_t n = training->count, all = request->total * n;
    g_autofree int *train = g_new(int, n), *test = g_new(int, n), *scored = g_new(int, all);
    g_auto(Matrix) pooled = {0};
    if (!matrix_alloc(&pooled, training->class_count, all, err))
        return false;
    memset(scored, -1, sizeof(int) * all);
    memset(found, 0, sizeof *found * request->total);
    for (int fold = 0; fold < folds; fold++) {
        folds_split(training, fold_of, fold, train, test);
        folds_restore_classes(training, train, test);
        g_auto(Subset) held_out = subset_of(request->set, test);
        if (held_out.count == 0)
            continue;
        g_auto(Decomposition) own = {0};
        g_auto(Downdate) shared = {0};
        if (refits && !decompose(request, train, &own, err))
            return false;
        for (int c = 0; c < request->total; c++) {
            bool ok = score_fold(request, refits ? &own : outer, c, train, &held_out, &shared,
                                 &pooled, scored, err);
            if (!ok && !error_is_failed_fit(err))
                return false;
            found[c].failed_folds += !ok;
        }
    }
    for (int c = 0; c < request->total; c++) {
        View scores = view_columns(view_of(&pooled), c * n, n);
        const int *labels = scored + c * n;
        g_autofree int *winners = scores_winners(scores);
        found[c].ber = metrics_ber(labels, winners, training->count, training->class_count);
        found[c].brier = scores_balanced_brier(scores, labels);
        const Variant *variant = request->configurations[c].variant;
        found[c].calibration =
            variant->yardstick
                ? CALIBRATION_NONE
                : calibration_fit(scores, labels, training->patients, variant->settings->priors);
    }
    return true;
}
