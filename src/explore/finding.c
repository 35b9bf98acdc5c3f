#include "explore/finding.h"

#include <math.h>
#include <string.h>

#include "explore/embed.h"

static const SeparationDesign *design_for(const Exploration *exploration, bool held_out)
{
    SeparationDesign **slot = &exploration->cache->designs[held_out];

    if (g_once_init_enter(slot)) {
        SeparationLabels labels = {
            .count = cohort_size(exploration->cohort),
            .classes = exploration->classes.count > 0 ? exploration->classes.codes : NULL,
            .batches = exploration->batches.count > 0 ? exploration->batches.codes : NULL,
            .patients = exploration->patients.codes,
            .folds = held_out ? exploration->folds : NULL,
            .permutations = exploration->settings->separation_permutations,
            .seed = exploration->settings->seed,
        };

        g_once_init_leave(slot, separation_design_new(&labels));
    }
    return *slot;
}

static void describe(Separation separation, SeparationFinding *finding)
{
    *finding = (SeparationFinding){separation.auc, separation.difference, separation.p, ""};
    if (separation.reason)
        g_strlcpy(finding->reason, separation.reason, sizeof finding->reason);
}

static bool centre_copy(View from, Matrix *to, Error *err)
{
    if (!matrix_copy(from, to, err))
        return false;
    for (ptrdiff_t i = 0; i < to->rows; i++) {
        double sum = 0;

        for (ptrdiff_t j = 0; j < to->cols; j++)
            sum += matrix_column(to, j)[i];
        for (ptrdiff_t j = 0; j < to->cols; j++)
            matrix_column(to, j)[i] -= sum / (double)to->cols;
    }
    return true;
}

/** Separation is measured on `vectors`; the file and its matrices get `shown`. */
static bool append_finding(const Exploration *exploration, const ExploreTask *task, View vectors,
                           View shown, const double *diagnostics, GByteArray *outcome, Error *err)
{
    bool saved = task->variant && !task_has(task, COUNTS_PEAKS);
    Finding finding = {.dimensions = saved ? (int)shown.rows : 0,
                       .feature_count = (double)shown.rows};
    g_auto(Matrix) centred = {0};
    Separations found;

    if (task_has(task, FREE_ORIGIN)) {
        if (!centre_copy(vectors, &centred, err))
            return false;
        vectors = view_of(&centred);
    }
    if (!separation_measure(design_for(exploration, task_has(task, SUPERVISED)), vectors,
                            exploration->measure, &found, err))
        return false;
    describe(found.of_class, &finding.of_class);
    describe(found.of_batch, &finding.of_batch);
    if (diagnostics)
        memcpy(finding.diagnostics, diagnostics, sizeof finding.diagnostics);
    g_byte_array_append(outcome, (const guint8 *)&finding, sizeof finding);
    for (ptrdiff_t j = 0; saved && j < shown.cols; j++)
        g_byte_array_append(outcome, (const guint8 *)view_column(shown, j),
                            shown.rows * sizeof(double));
    return orders_append_similarity(&exploration->orders, centred.data ? vectors : shown,
                                    exploration->measure, outcome, err);
}

static bool cosines_of(View gram, Matrix *cosines, Error *err)
{
    g_autofree double *scales = g_new0(double, gram.cols);

    if (!matrix_copy(gram, cosines, err))
        return false;
    for (ptrdiff_t j = 0; j < gram.cols; j++)
        scales[j] = view_column(gram, j)[j] > 0 ? 1 / sqrt(view_column(gram, j)[j]) : 0;
    for (ptrdiff_t j = 0; j < gram.cols; j++)
        for (ptrdiff_t i = 0; i < gram.rows; i++)
            matrix_column(cosines, j)[i] *= scales[i] * scales[j];
    return true;
}

/* A cohort small enough to have all its pairs compared gets its cosines from the Gram matrix. */
static bool append_spectra(const Exploration *exploration, const ExploreTask *task,
                           GByteArray *outcome, Error *err)
{
    View spectra = exploration->cohort->intensity, gram = {0};
    g_auto(Matrix) cosines = {0};
    Finding finding = {0};
    Separations found;

    if (exploration->measure == MEASURE_COSINE && spectra.cols <= SEPARATION_ALL_PAIRS_MOST
        && !shared_gram(exploration, &gram, err))
        return false;
    if (!gram.data)
        return append_finding(exploration, task, spectra, spectra, NULL, outcome, err);
    if (!cosines_of(gram, &cosines, err)
        || !separation_of_matrix(design_for(exploration, false), view_of(&cosines), &found, err))
        return false;
    describe(found.of_class, &finding.of_class);
    describe(found.of_batch, &finding.of_batch);
    g_byte_array_append(outcome, (const guint8 *)&finding, sizeof finding);
    orders_append_matrix(&exploration->orders, view_of(&cosines), outcome);
    return true;
}

static bool append_failure(const char *cause, GByteArray *outcome)
{
    Finding finding = {0};

    g_strlcpy(finding.failure, cause, sizeof finding.failure);
    g_byte_array_append(outcome, (const guint8 *)&finding, sizeof finding);
    return true;
}

static bool append_embedding(const Exploration *exploration, const ExploreTask *task,
                             const Embedding *embedding, GByteArray *outcome, Error *err)
{
    const Matrix *shown = embedding->aligned.data ? &embedding->aligned : &embedding->features;
    guint start = outcome->len;

    if (append_finding(exploration, task, view_of(&embedding->features), view_of(shown),
                       embedding->diagnostics, outcome, err))
        return true;
    g_byte_array_set_size(outcome, start);
    return is_failed_fit(err) && append_failure(err->message, outcome);
}

bool exploration_task_run(const Exploration *exploration, const ExploreTask *task,
                          const Monitor *monitor, GByteArray *outcome, Error *err)
{
    if (!task->variant)
        return append_spectra(exploration, task, outcome, err);
    bool early = task->embeddings || task->failure;
    Embedding *own = early ? NULL : embed(exploration, task, monitor, err);
    const Embedding *embeddings = task->failure ? NULL : early ? task->embeddings : own;
    bool ok = early || own || is_failed_fit(err);

    for (int i = 0; ok && i < task->count_total; i++)
        ok = embeddings ? monitor_continue(monitor, err)
                              && append_embedding(exploration, task, &embeddings[i], outcome, err)
                        : append_failure(early ? task->failure : err->message, outcome);
    embeddings_free(own, task->count_total);
    return ok;
}
