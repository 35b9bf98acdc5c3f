/* Running one task: decompose the training spectra, classify, measure. Label arrays run over the
 * problem, with -1 for the spectra that take no part. */
#include <math.h>
#include <string.h>

#include "classify/shares.h"
#include "measures/metrics.h"
#include "measures/permute.h"
#include "pipeline/classify.h"
#include "pipeline/rotation.h"
#include "steps/harmonise.h"
#include "steps/negatives.h"
#include "study/outcome.h"
#include "study/tasks.h"

/* With more counts than this, a nested fit saves figures only for the first few and the last. */
enum { MOST_FIGURED_COUNTS = 16 };

/** What every configuration of a fold is measured on. */
typedef struct {
    Units *train, *test;
    Subset held_out;
} Sides;

static void sides_free(Sides *sides)
{
    units_free(sides->train);
    units_free(sides->test);
    subset_free(&sides->held_out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_free)

/** One fit of a task at work. */
typedef struct {
    const Study *study;
    const StudyTask *task;
    const Design *design;
    int size, class_count;
    const int *train, *test;
    const Sides *sides;
    Validated *inner; /* per configuration, in an array over the whole task's */
    Request request;
    Decomposition outer;
    Downdate shared;  /* by the LDAs of `outer` on `train` */
    double *permuted; /* configurations by permutations: this fold's part of the pooled BER */
} Work;

static void work_free(Work *work)
{
    downdate_free(&work->shared);
    decomposition_free(&work->outer);
    g_free(work->permuted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_free)

static bool has_trait(const Work *work, Trait trait)
{
    return work->request.configurations->variant->method->traits & trait;
}

/* The errors on `test` as a part of the BER of all the spectra that some fold holds out. */
static double error_share(const Work *work, const int *labels, const int *test,
                          const int *predicted)
{
    g_autofree int *sizes = g_new0(int, work->class_count),
                   *errors = g_new0(int, work->class_count);
    for (int i = 0; i < work->size; i++) {
        sizes[labels[i]] += work->design->fold_of[i] >= 0;
        errors[labels[i]] += test[i] >= 0 && predicted[i] != test[i];
    }
    double share = 0;
    for (int c = 0; c < work->class_count; c++)
        share += sizes[c] ? (double)errors[c] / sizes[c] : 0;
    return share / work->class_count;
}

static bool is_same_ridged_lda(const Variant *a, const Variant *b)
{
    return a->method == b->method && a->settings->scale == b->settings->scale
           && lda_options(a->settings, 0).ridge == lda_options(b->settings, 0).ridge;
}

/* A yardstick that is also a candidate was cross-validated earlier in its task. */
static bool reuse_inner(Work *work)
{
    const Configuration *own = work->request.configurations;
    int found = 0;
    for (ptrdiff_t c = work->task->configurations - own; c < 0 && found < work->request.total; c++)
        if (is_same_ridged_lda(own[c].variant, own[found].variant))
            work->inner[found++] = work->inner[c];
    return found == work->request.total;
}

/* The inner folds are grouped like the outer ones. */
static bool validate_inner(Work *work, Error *err)
{
    if (work->request.configurations->variant->yardstick && reuse_inner(work))
        return true;
    const Study *study = work->study;
    Population training = {work->size, work->class_count, work->train,
                           work->design->problem->patients.codes};
    g_autofree int *fold_of = g_memdup2(work->design->fold_of, sizeof(int) * work->size);
    int folds = study->folds;
    if (!folds_are_fixed(study) || work->design->fold_count <= 2) {
        g_autofree char *fold = task_fold_name(study, work->task);
        Rng rng = rng_named(study->settings->seed, "inner/%d/%s",
                            folds_are_fixed(study) ? 0 : work->task->repeat, fold);
        folds = study->settings->folds;
        folds_deal(&training, folds, &rng, fold_of);
    } else if (folds > MOST_INNER_FOLDS + 1) {
        folds = MOST_INNER_FOLDS;
        for (int i = 0; i < work->size; i++)
            fold_of[i] %= folds;
    }
    bool refits = has_trait(work, SUPERVISED) && study->settings->fit_on == FIT_ON_TRAINING;
    return cross_validate(&work->request, &work->outer, refits, &training, fold_of, folds,
                          work->inner, err);
}

static bool try_permutation(Work *work, const int *permuted, double *shares, ptrdiff_t stride,
                            Error *err)
{
    g_autofree int *train = g_new(int, work->size), *test = g_new(int, work->size);
    for (int i = 0; i < work->size; i++) {
        train[i] = work->train[i] >= 0 ? permuted[i] : -1;
        test[i] = work->test[i] >= 0 ? permuted[i] : -1;
    }
    g_auto(Decomposition) own = {0};
    g_auto(Downdate) shared = {0};
    bool leaks = work->study->settings->fit_on == FIT_ON_ALL;
    if (has_trait(work, SUPERVISED)
        && !decompose(&work->request, leaks ? permuted : train, &own, err))
        return false;
    for (int c = 0; c < work->request.total; c++) {
        g_auto(Lda) lda = {0};
        g_auto(Matrix) scores = {0};
        bool ok = classify(&work->request, own.total ? &own : &work->outer, c, train, &shared, &lda,
                           &scores, err);
        if (!ok && !error_is_failed_fit(err))
            return false;
        g_autofree int *predicted = ok ? scores_winners(view_of(&scores)) : NULL;
        shares[c * stride] = ok ? error_share(work, permuted, test, predicted) : NAN;
    }
    return true;
}

/* Labels move within folds, which keeps each fold's mix of classes as the real labels have it:
 * otherwise permuted studies would do worse than chance, and p come out too small. Folds too small
 * to hold every class have nothing to exchange, so then labels move freely. */
static bool permute_labels(Work *work, Error *err)
{
    const Problem *problem = work->design->problem;
    int permutations = task_permutations(work->study, work->task);
    if (!permutations || work->request.configurations->variant->yardstick)
        return true;
    bool roomy = work->study->validation->label == LABEL_CENTRE
                 || problem->patients.count >= work->class_count * work->study->folds;
    g_autofree int *strata = g_new(int, work->size);
    for (int i = 0; i < work->size; i++) /* the spectra that always train are one more fold */
        strata[i] = work->design->fold_of[i] < 0 ? work->study->folds : work->design->fold_of[i];
    g_autoptr(Permuter) permuter = permuter_new(problem->labels, problem->patients.codes,
                                                roomy ? strata : NULL, work->size, SWAP_SEQUENCES);
    g_autofree int *permuted = g_new(int, work->size);
    work->permuted = g_new(double, (size_t)permutations * work->request.total);
    for (int b = 0; b < permutations; b++) {
        Rng rng = rng_named(work->study->settings->seed, "permutation/%d", b);
        permuter_draw(permuter, &rng, permuted);
        if (!try_permutation(work, permuted, work->permuted + b, permutations, err))
            return false;
    }
    return true;
}

static double count_unharmonised(const Work *work)
{
    const Factor *sites = &work->design->sites;
    if (work->request.configurations->variant->settings->harmonise == HARMONISE_NONE)
        return NAN;
    g_autofree int *trained = g_new0(int, sites->count);
    int count = 0;
    for (int i = 0; i < work->size; i++)
        trained[sites->codes[i]] +=
            work->train[i] >= 0 || work->study->settings->fit_on == FIT_ON_ALL;
    for (int i = 0; i < work->size; i++)
        count += work->test[i] >= 0 && trained[sites->codes[i]] < SITE_LEAST_SPECTRA;
    return count;
}

static void add_numbers(const Work *work, int c, const Lda *lda, const int *predicted,
                        GByteArray *cell)
{
    const Validated *inner = &work->inner[c];
    ptrdiff_t rotated_from = work->request.set->rotated_from;
    const Fit *negatives = &work->outer.pipeline.fits[STEP_AT_negatives];
    const double numbers[CELL_NUMBER_COUNT] = {
        [TEST_BER] = metrics_ber(work->test, predicted, work->size, work->class_count),
        [TRAIN_BER] = metrics_ber(work->train, predicted, work->size, work->class_count),
        [BER_SHARE] = work->design->fold_count
                      * error_share(work, work->design->problem->labels, work->test, predicted),
        [INNER_BER] = inner->ber,
        [INNER_BRIER] = inner->brier,
        [INNER_FAILURES] = inner->failed_folds,
        [CALIBRATION_LINEAR] = inner->calibration.linear,
        [CALIBRATION_LOGARITHMIC] = inner->calibration.logarithmic,
        [CALIBRATION_CEILING] = inner->calibration.ceiling,
        [NEGATIVES_CHANGED] = has_trait(work, SIGNED) ? NAN : negatives_changed(negatives),
        [UNHARMONISED] = count_unharmonised(work),
        [FEATURE_COUNT] =
            (double)(rotated_from && !work->request.configurations[c].count ? rotated_from
                                                                            : lda->weights.rows),
        [LDA_RANK] = lda->rank,
        [LDA_FLOORED] = lda->floored};
#define CELL_NUMBER(id, name, meaning) outcome_add_number(cell, name, numbers[id]);
#include "study/cell_numbers.def"
    outcome_add_diagnostics(cell, work->outer.features[c].diagnostics);
    int permutations = task_permutations(work->study, work->task);
    if (work->permuted)
        outcome_add(cell, "permuted", work->permuted + (ptrdiff_t)c * permutations,
                    sizeof(double) * permutations);
}

/* Spoils the scores. The metrics need only their order, and not the last digits. */
static bool add_scores(const Work *work, Matrix *scores, const int *predicted, GByteArray *cell,
                       Error *err)
{
    size_t classes = work->class_count;
    g_autofree ClassMetrics *metrics = g_new(ClassMetrics, classes);
    g_auto(Matrix) held_out = {0};
    if (!matrix_gather(view_of(scores), work->sides->held_out.members, work->sides->held_out.count,
                       &held_out, err))
        return false;
    scores_to_log_odds(scores, DIGITS_OF_VECTORS);
    metrics_by_class(work->sides->train, predicted, view_of(scores), metrics);
    outcome_add(cell, "train_metrics", metrics, sizeof *metrics * classes);
    metrics_by_class(work->sides->test, predicted, view_of(scores), metrics);
    outcome_add(cell, "test_metrics", metrics, sizeof *metrics * classes);
    scores_to_log_odds(&held_out, DIGITS_OF_LIBRARY);
    outcome_add(cell, "log_odds", held_out.data, sizeof(double) * classes * held_out.cols);
    return true;
}

/* Spoils the predictions. */
static void add_held_out(const Work *work, int *predicted, GByteArray *cell)
{
    const Subset *held_out = &work->sides->held_out;
    for (int j = 0; j < held_out->count; j++)
        predicted[j] = predicted[held_out->members[j]];
    outcome_add(cell, "predicted", predicted, sizeof(int) * held_out->count);
}

/* Principal coordinates show nothing, so the first few sources are fitted to the spectra. */
static bool add_leading_sources(const Work *work, int c, GByteArray *cell, Error *err)
{
    Configuration leading = work->request.configurations[c];
    Request request = work->request;
    g_auto(Decomposition) own = {0};
    g_auto(Matrix) sources = {0};
    leading.count = MIN(leading.count, LEADING_SOURCES);
    request.configurations = &leading;
    request.total = 1;
    request.set = design_set(work->design, leading.variant->recipe_index);
    if (!decompose(&request, work->train, &own, err) || own.features->failure
        || !pipeline_sources(&own.pipeline, leading.count, &sources, err))
        return false;
    outcome_add_floats(cell, "leading_source", view_of(&sources));
    return true;
}

static bool fill_cell(Work *work, int c, GByteArray *cell, Error *err)
{
    const Configuration *configuration = &work->request.configurations[c];
    const Variant *variant = configuration->variant;
    View features = view_of(&work->outer.features[c].values);
    bool largest =
        configuration->count == work->request.configurations[work->request.total - 1].count;
    const GArray *counts = work->design->counts->pdata[variant->index];
    bool figured =
        largest || counts->len <= MOST_FIGURED_COUNTS || configuration->count <= LEADING_SOURCES;
    g_auto(Lda) lda = {0};
    g_auto(Matrix) scores = {0}, sources = {0}, plane = {0}, shares = {0};
    if (!classify(&work->request, &work->outer, c, work->train, &work->shared, &lda, &scores, err)
        || (figured && task_keeps_sources(work->study, work->task)
            && !pipeline_sources(&work->outer.pipeline, configuration->count, &sources, err)))
        return false;
    outcome_add_floats(cell, "source", view_of(&sources));
    if (work->task->fold != WHOLE_PROBLEM) {
        g_autofree int *predicted = scores_winners(view_of(&scores));
        add_numbers(work, c, &lda, predicted, cell);
        if (!variant->yardstick && !add_scores(work, &scores, predicted, cell, err))
            return false;
        add_held_out(work, predicted, cell);
        return true;
    }
    if (!lda_plane(&lda, features, &plane, err)
        || (!variant->method->count_noun
            && !lda_feature_shares(&lda, features, work->train, WEIGHED_SOURCES, &shares, err)))
        return false;
    outcome_add_floats(cell, "source_share", view_of(&shares));
    outcome_add_floats(cell, "lda_plane", view_of(&plane));
    if (variant->method->back)
        outcome_add_floats(cell, "lda_score", view_of(&scores));
    if (figured && !variant->rotates && !variant->method->count_noun)
        outcome_add_floats(cell, "coefficient", features);
    return !variant->rotates || !largest || !configuration->count
           || add_leading_sources(work, c, cell, err);
}

static bool run_fit(Work *work, const int *fitted, GByteArray *outcome, Error *err)
{
    Request request = work->request;
    if (!decompose(&request, fitted, &work->outer, err)
        || !(work->task->fold == WHOLE_PROBLEM
             || (validate_inner(work, err) && permute_labels(work, err))))
        return false;
    g_autoptr(GByteArray) cell = g_byte_array_new();
    for (int c = 0; c < work->request.total; c++) {
        bool ok = fill_cell(work, c, cell, err);
        if (!ok && !error_is_failed_fit(err))
            return false;
        outcome_add_cell(outcome, cell, ok ? NULL : err->message);
    }
    return true;
}

static bool fail_all(const StudyTask *task, GByteArray *outcome, const Error *err)
{
    g_autoptr(GByteArray) cell = g_byte_array_new();
    for (int c = 0; c < task->total; c++)
        outcome_add_cell(outcome, cell, err->message);
    return error_is_failed_fit(err);
}

bool study_task_run(const Study *study, ptrdiff_t index, int iterations, Fit *made,
                    const Monitor *monitor, GByteArray *outcome, Error *err)
{
    const StudyTask *task = study_task(study, index);
    const Design *design = &study->designs[task->problem];
    const Variant *variant = task->configurations->variant;
    int n = design->problem->size, classes = (int)design->problem->classes->len;
    g_autofree int *train = g_new(int, n), *test = g_new(int, n);
    const int *fitted = task_fitted(study, task, train);
    Request request = task_request(study, task, monitor);
    request.iterations = iterations;
    request.needs_sources = task->fold == WHOLE_PROBLEM;
    request.made = made;
    g_auto(SpectrumSet) rotated = {0};
    task_split(study, task, train, test);
    if (!spectrum_set_prepare(request.set, variant->settings, err))
        return false;
    if (variant->rotates && !rotate(&request, fitted, &rotated, err))
        return fail_all(task, outcome, err);
    request.set = variant->rotates ? &rotated : request.set;
    const int *patients = design->problem->patients.codes;
    g_auto(Sides) sides = {units_new(train, patients, n, classes),
                           units_new(test, patients, n, classes), subset_of(request.set, test)};
    g_autofree Validated *inner = g_new(Validated, task->total);
    for (int first = 0; first < task->total; first += request.total) {
        request.configurations = task->configurations + first;
        request.total = configurations_of_fit(request.configurations, task->total - first);
        g_auto(Work) work = {study,         task,
                             design,        n,
                             classes,       train,
                             test,          &sides,
                             inner + first, .request = request};
        if (!run_fit(&work, fitted, outcome, err))
            return false;
    }
    return true;
}
