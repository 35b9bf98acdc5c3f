#include "explore/exploration.h"

#include "design/folds.h"
#include "explore/embed.h"
#include "pipeline/pipeline.h"
#include "study/study.h"

/* The study of Zhvansky et al. (2021). */
#define UNSUPERVISED "top-n,pca,nmf-hals,isomap,umap,diffusion-map"
#define WITH_CLASSES "top-n,pca,pls-da,nmf-hals,isomap,umap,diffusion-map"
static const int USUAL_COUNTS[] = {3, 5, 7};

enum { FOLDS = 5 };

/* Roughly, for the separations and similarity matrices of one embedding. */
#define MEASURING_SECONDS 0.03

static bool choose_batch_label(Exploration *exploration, Error *err)
{
    static const Label choices[] = {[BATCH_BY_BATCH] = LABEL_BATCH,
                                    [BATCH_BY_CENTRE] = LABEL_CENTRE,
                                    [BATCH_BY_DATE] = LABEL_DATE};
    int wanted = exploration->settings->batch_by;

    exploration->batch_label = LABEL_ID;
    for (int i = G_N_ELEMENTS(choices) - 1; i >= 0; i--)
        if (exploration->cohort->labels[choices[i]] && (wanted < 0 || wanted == i))
            exploration->batch_label = choices[i];
    return wanted < 0 || exploration->batch_label != LABEL_ID
           || error_set(err, ERROR_INPUT, "%s: the cohort has no %s column",
                        settings_place(exploration->settings, "batch-by"),
                        label_names[choices[wanted]]);
}

static bool read_labels(Exploration *exploration, const Monitor *monitor, Error *err)
{
    const Cohort *cohort = exploration->cohort;
    Label site;
    int blank = 0;

    if (!choose_batch_label(exploration, err)
        || !pipeline_site_label(exploration->settings, cohort, &site, err))
        return false;
    exploration->patients = cohort_factor(cohort, LABEL_PATIENT);
    exploration->classes = cohort_known_factor(cohort, LABEL_CLASS);
    if (exploration->batch_label != LABEL_ID)
        exploration->batches = cohort_known_factor(cohort, exploration->batch_label);
    if (site != LABEL_COUNT)
        exploration->sites = cohort_factor(cohort, site);
    for (int i = 0; i < cohort_size(cohort); i++)
        blank += (exploration->classes.count > 0 && exploration->classes.codes[i] < 0)
                 || (exploration->batches.count > 0 && exploration->batches.codes[i] < 0);
    if (blank > 0)
        monitor_note(monitor, "spectra with a blank class or batch are left out of separation: %d",
                     blank);
    if (exploration->settings->problems || exploration->settings->merge)
        monitor_note(monitor,
                     "explore takes every class as it is; problems and merge apply to run");
    return true;
}

/** Deals folds, and returns the smallest training set; 0 if some fold leaves under two classes. */
static int deal_folds(Exploration *exploration)
{
    int n = cohort_size(exploration->cohort), least = n;
    Population population = {n, exploration->classes.count, exploration->classes.codes,
                             exploration->patients.codes};
    Rng rng = rng_named(exploration->settings->seed, "explore/folds");
    g_autofree int *train = g_new0(int, n), *test = g_new0(int, n);

    if (exploration->classes.count < 2)
        return 0;
    exploration->folds = g_new0(int, n);
    exploration->fold_count = MIN(FOLDS, exploration->patients.count);
    folds_deal(&population, exploration->fold_count, &rng, exploration->folds);
    for (int fold = 0; fold < exploration->fold_count; fold++) {
        int highest = -1, lowest = G_MAXINT;

        folds_split(&population, exploration->folds, fold, train, test);
        for (int i = 0; i < n; i++) {
            highest = MAX(highest, train[i]);
            lowest = train[i] >= 0 ? MIN(lowest, train[i]) : lowest;
        }
        least = highest > lowest ? MIN(least, folds_count_labelled(train, n)) : 0;
    }
    return least;
}

/** Leaves the variant with its counts. Defaults shrink to `most`; the user's must fit. */
static bool choose_counts(const Exploration *exploration, Variant *variant, int most, Error *err)
{
    const Settings *settings = exploration->settings;
    bool follows_job = settings->sources && !variant->counts_given
                       && (!variant->counts || variants_all_count_peaks(exploration->variants));

    if (follows_job) {
        g_clear_pointer(&variant->counts, g_array_unref);
        variant->counts = counts_parse(settings->sources, err);
        if (!variant->counts)
            return false;
    } else if (!variant->counts) {
        variant->counts = g_array_new(false, false, sizeof(int));
        g_array_append_vals(variant->counts, USUAL_COUNTS, G_N_ELEMENTS(USUAL_COUNTS));
    }
    for (guint i = 0; i < variant->counts->len; i++) {
        int *count = &g_array_index(variant->counts, int, i);

        if (*count > most && (follows_job || variant->counts_given))
            return error_set(err, ERROR_INPUT, "%s: %d sources are more than the %d %s",
                             follows_job ? settings_place(settings, "sources") : variant->place,
                             *count, most,
                             most == exploration->cohort->intensity.rows ? "points of a spectrum"
                                                                         : "spectra to fit");
        *count = MIN(*count, most);
    }
    counts_tidy(variant->counts);
    return true;
}

static void add_tasks(Exploration *exploration, int method)
{
    const Variant *variant = &g_array_index(exploration->variants, Variant, method);
    View spectra = exploration->cohort->intensity;
    guint together = variant->method->traits & NESTED_IN_K ? variant->counts->len : 1;

    for (guint i = 0; i < variant->counts->len; i += together) {
        ExploreTask task = {.variant = variant,
                            .method = method,
                            .counts = &g_array_index(variant->counts, int, i),
                            .count_total = (int)together};

        task.cost = variant->method->cost((double)spectra.rows, (double)spectra.cols,
                                          task.counts[together - 1], variant->iterations)
                    * (task_has(&task, SUPERVISED) ? FOLDS : 1);
        task.cost += MEASURING_SECONDS * together;
        g_array_append_val(exploration->tasks, task);
    }
}

static bool lay_out_tasks(Exploration *exploration, Error *err)
{
    const Cohort *cohort = exploration->cohort;
    int points = (int)cohort->intensity.rows, training = deal_folds(exploration);
    ExploreTask raw = {.count_total = 1, .cost = MEASURING_SECONDS * (1 + points / 1000.0)};

    exploration->variants =
        variants_resolve(exploration->settings, training > 0 ? WITH_CLASSES : UNSUPERVISED, err);
    g_array_append_val(exploration->tasks, raw);
    for (guint v = 0; exploration->variants && v < exploration->variants->len; v++) {
        Variant *variant = &g_array_index(exploration->variants, Variant, v);
        unsigned traits = variant->method->traits;
        int spectra = traits & SUPERVISED ? training : cohort_size(cohort);

        if (spectra == 0)
            return error_set(
                err, ERROR_INPUT,
                "%s: %s learns from classes, and needs two that have two patients each",
                variant->place, variant->label);
        if (!study_check_signs(exploration->settings, cohort, variant->method, err)
            || !choose_counts(exploration, variant,
                              traits & COUNTS_PEAKS ? points : MIN(points, spectra), err))
            return false;
        add_tasks(exploration, (int)v);
    }
    return exploration->variants != NULL;
}

Exploration *exploration_new(const Settings *settings, const Cohort *cohort, const Monitor *monitor,
                             Error *err)
{
    g_autoptr(Exploration) exploration = g_new0(Exploration, 1);

    exploration->settings = settings;
    exploration->cohort = cohort;
    exploration->tasks = g_array_new(false, false, sizeof(ExploreTask));
    exploration->measure =
        settings->similarity == SIMILARITY_COSINE ? MEASURE_COSINE : MEASURE_CORRELATION;
    exploration->orders = orders_new(cohort, settings->similarity_size);
    exploration->cache = g_new0(ExploreCache, 1);
    g_mutex_init(&exploration->cache->gram_lock);
    if (!read_labels(exploration, monitor, err) || !lay_out_tasks(exploration, err))
        return NULL;
    study_tell_signs(settings, cohort, exploration->variants, monitor);
    return g_steal_pointer(&exploration);
}

void exploration_free(Exploration *exploration)
{
    if (!exploration)
        return;
    for (guint t = 0; t < exploration->tasks->len; t++) {
        ExploreTask *task = exploration_task(exploration, t);

        embeddings_free(task->embeddings, task->count_total);
        g_free(task->failure);
    }
    g_array_unref(exploration->tasks);
    g_clear_pointer(&exploration->variants, g_array_unref);
    factor_free(&exploration->classes);
    factor_free(&exploration->patients);
    factor_free(&exploration->batches);
    factor_free(&exploration->sites);
    g_free(exploration->folds);
    orders_free(&exploration->orders);
    g_mutex_clear(&exploration->cache->gram_lock);
    matrix_free(&exploration->cache->gram);
    separation_design_free(exploration->cache->designs[0]);
    separation_design_free(exploration->cache->designs[1]);
    g_free(exploration->cache);
    g_free(exploration);
}
