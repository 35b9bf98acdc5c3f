/* A task's further classifiers: the inner cross-validation, and the permuted labels. */
#include <string.h>

#include "measures/permute.h"
#include "study/trial.h"

/* Predictions at each count (counts by spectra) from the spectra that `train` marks. If `refit_on`
 * is set, the decomposition is fitted anew to those labels. */
static bool predict_again(const Trial *trial, const Decomposition *outer, const int *refit_on,
                          const int *train, int *predicted, Error *err)
{
    g_auto(Decomposition) own = {0};
    if (refit_on && !trial_decompose(trial, refit_on, &own, err))
        return false;
    for (int c = 0; c < outer->count_total; c++) {
        g_auto(Lda) lda = {0};
        g_auto(Matrix) scores = {0};
        if (!trial_classify(trial, view_of(&(refit_on ? &own : outer)->features[c]), train, &lda,
                            &scores, predicted + (ptrdiff_t)c * trial->size, err))
            return false;
    }
    return true;
}

/* Folds of the training spectra, grouped like the outer ones. Returns how many. */
static int inner_folds(const Trial *trial, const Population *training, int *fold_of)
{
    const Study *study = trial->study;
    if (study->by_centre && trial->design->fold_count > 2) {
        memcpy(fold_of, trial->design->fold_of, sizeof(int) * trial->size);
        return study->folds;
    }
    g_autofree char *fold = task_fold_name(study, trial->task);
    Rng rng = rng_named(study->settings->seed, "inner/%d/%s",
                        study->by_centre ? 0 : trial->task->repeat, fold);
    folds_deal(training, study->settings->folds, &rng, fold_of);
    return study->settings->folds;
}

bool trial_inner_validation(const Trial *trial, const Decomposition *outer, Error *err)
{
    int n = trial->size, total = outer->count_total;
    Population training = {n, trial->class_count, trial->train,
                           trial->design->problem->patients.codes};
    bool refits = trial->variant.method->traits & SUPERVISED
                  && trial->study->settings->fit_on == FIT_ON_TRAINING;
    g_autofree int *fold_of = g_new(int, n), *train = g_new(int, n), *test = g_new(int, n);
    g_autofree int *scored = g_new(int, n), *predicted = g_new(int, (size_t)total *n);
    g_autofree int *pooled = g_new0(int, (size_t)total *n);
    for (int i = 0; i < n; i++)
        scored[i] = -1;
    for (int fold = inner_folds(trial, &training, fold_of) - 1; fold >= 0; fold--) {
        folds_split(&training, fold_of, fold, train, test);
        folds_restore_classes(&training, train, test);
        if (!folds_count_labelled(test, n))
            continue;
        if (!predict_again(trial, outer, refits ? train : NULL, train, predicted, err))
            return false;
        for (int i = 0; i < n; i++)
            for (ptrdiff_t c = 0; test[i] >= 0 && c < total; c++) {
                scored[i] = test[i];
                pooled[c * n + i] = predicted[c * n + i];
            }
    }
    for (ptrdiff_t c = 0; c < total; c++)
        ((double *)trial->outcomes[c].parts[PART_NUMBERS])[INNER_BER] =
            metrics_ber(scored, pooled + c * n, n, trial->class_count);
    return true;
}

/* Labels move within folds, which keeps each fold's mix of classes as the real labels have it:
 * otherwise permuted studies would do worse than chance, and p come out too small. Folds too small
 * to hold every class have nothing to exchange, so then labels move freely. */
static Permuter *fold_permuter(const Trial *trial)
{
    const Problem *problem = trial->design->problem;
    bool roomy = trial->study->by_centre
                 || problem->patients.count >= trial->class_count * trial->study->folds;
    return permuter_new(problem->labels, problem->patients.codes,
                        roomy ? trial->design->fold_of : NULL, trial->size, SWAP_SEQUENCES);
}

bool trial_permutations(const Trial *trial, const Decomposition *outer, Error *err)
{
    int n = trial->size, total = outer->count_total;
    int permutations = task_permutations(trial->study, trial->task);
    if (!permutations)
        return true;
    g_autoptr(Permuter) permuter = fold_permuter(trial);
    g_autofree int *permuted = g_new(int, n), *train = g_new(int, n), *test = g_new(int, n);
    g_autofree int *predicted = g_new(int, (size_t)total *n);
    const int *refit_on = !(trial->variant.method->traits & SUPERVISED)  ? NULL
                          : trial->study->settings->fit_on == FIT_ON_ALL ? permuted
                                                                         : train;
    for (int c = 0; c < total; c++)
        outcome_reserve(&trial->outcomes[c], PART_PERMUTED, sizeof(double) * permutations);
    for (int b = 0; b < permutations; b++) {
        Rng rng = rng_named(trial->study->settings->seed, "permutation/%d", b);
        permuter_draw(permuter, &rng, permuted);
        for (int i = 0; i < n; i++) {
            train[i] = trial->train[i] >= 0 ? permuted[i] : -1;
            test[i] = trial->test[i] >= 0 ? permuted[i] : -1;
        }
        if (!predict_again(trial, outer, refit_on, train, predicted, err))
            return false;
        for (ptrdiff_t c = 0; c < total; c++)
            ((double *)trial->outcomes[c].parts[PART_PERMUTED])[b] =
                trial_error_share(trial, permuted, test, predicted + c * n);
    }
    return true;
}
