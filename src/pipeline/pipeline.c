#include "pipeline/pipeline.h"

bool pipeline_site_label(const Settings *settings, const Cohort *cohort, Label *label, Error *err)
{
    *label = LABEL_COUNT;
    if (settings->harmonise == HARMONISE_NONE)
        return true;
    bool by_batch = settings->harmonise_by == HARMONISE_BY_BATCH
                    || (settings->harmonise_by < 0 && !cohort->labels[LABEL_CENTRE]);
    *label = by_batch ? LABEL_BATCH : LABEL_CENTRE;
    const char *place = settings_place(settings, "harmonise");
    if (!cohort->labels[*label])
        return error_set(err, ERROR_INPUT,
                         "%s: harmonise needs a %s column, and the cohort has none", place,
                         settings->harmonise_by < 0 ? "centre or batch" : label_names[*label]);
    for (int i = 0; i < cohort_size(cohort); i++)
        if (!*cohort_label(cohort, *label, i))
            return error_set(err, ERROR_INPUT, "%s: spectrum %s has no %s to harmonise by", place,
                             cohort_label(cohort, LABEL_ID, i), label_names[*label]);
    return true;
}

static int member_count(const Selection *selection)
{
    return selection->members ? selection->count : (int)selection->spectra.cols;
}

/* The members' entries of a per-column array; NULL stands for the column numbers. */
static int *member_values(const Selection *selection, const int *per_column)
{
    int count = member_count(selection), *values = g_new(int, count);
    for (int j = 0; j < count; j++) {
        int column = selection->members ? selection->members[j] : j;
        values[j] = per_column ? per_column[column] : column;
    }
    return values;
}

/* The members' spectra, in `copy` if they must be gathered or will be changed. */
static bool member_spectra(const Selection *selection, bool will_change, Matrix *copy,
                           View *spectra, Error *err)
{
    *spectra = selection->spectra;
    if (!selection->members && !will_change)
        return true;
    if (selection->members
            ? !matrix_gather(selection->spectra, selection->members, selection->count, copy, err)
            : !matrix_copy(selection->spectra, copy, err))
        return false;
    *spectra = view_of(copy);
    return true;
}

static bool gram_block(View gram, const int *rows, int row_count, const int *columns,
                       int column_count, Matrix *block, Error *err)
{
    if (!matrix_alloc(block, row_count, column_count, err))
        return false;
    for (int j = 0; j < column_count; j++) {
        const double *from = view_column(gram, columns[j]);
        double *to = matrix_column(block, j);
        for (int i = 0; i < row_count; i++)
            to[i] = from[rows[i]];
    }
    return true;
}

/* Learns and applies harmonisation, then the sign rule. */
static bool learn_corrections(const Settings *settings, const Selection *training,
                              Pipeline *pipeline, Matrix *copy, View *spectra, Error *err)
{
    int rule = pipeline->method->traits & SIGNED ? NEGATIVES_RAW : settings->negatives;
    bool harmonises = settings->harmonise != HARMONISE_NONE;
    if (!member_spectra(training, harmonises || rule != NEGATIVES_RAW, copy, spectra, err))
        return false;
    if (harmonises) {
        g_autofree int *sites = member_values(training, training->sites);
        if (!harmoniser_learn(settings->harmonise, *spectra, sites, training->site_count,
                              &pipeline->harmoniser, err))
            return false;
        harmoniser_apply(&pipeline->harmoniser, copy, sites);
    }
    sign_rule_learn(rule, *spectra, &pipeline->sign);
    if (!sign_rule_apply(&pipeline->sign, copy, err))
        return false;
    if (copy->data)
        *spectra = view_of(copy);
    return true;
}

bool pipeline_can_share_gram(const Settings *settings, const Method *method)
{
    return method->traits & USES_GRAM && method->traits & SIGNED
           && settings->harmonise == HARMONISE_NONE;
}

bool pipeline_fit(const PipelineRequest *request, const Selection *training, Pipeline *pipeline,
                  Error *err)
{
    const Method *method = request->variant->method;
    int n = member_count(training);
    *pipeline = (Pipeline){.method = method, .sign = {.rule = NEGATIVES_RAW}};
    g_autofree int *labels =
        method->traits & SUPERVISED ? member_values(training, training->labels) : NULL;
    Rng rng = request->rng;
    Training train = {.spectra = {NULL, training->spectra.rows, n, 0},
                      .labels = labels,
                      .class_count = labels ? training->class_count : 0,
                      .options = request->variant->options,
                      .iterations = request->variant->iterations,
                      .precision = request->variant->precision,
                      .rng = &rng,
                      .distribution = request->distribution,
                      .monitor = request->monitor};
    g_auto(Matrix) gram = {0}, copy = {0};
    if (training->gram.data && pipeline_can_share_gram(request->settings, method)) {
        g_autofree int *rows = member_values(training, training->gram_rows);
        if (!gram_block(training->gram, rows, n, rows, n, &gram, err))
            return false;
        train.gram = view_of(&gram);
        if (method->traits & GRAM_SUFFICES) {
            pipeline->gram_members = g_steal_pointer(&rows);
            pipeline->gram_count = n;
            pipeline->gram_only = !request->needs_sources;
        }
    }
    bool ok =
        pipeline->gram_only
        || learn_corrections(request->settings, training, pipeline, &copy, &train.spectra, err);
    train.lent = request->lends_spectra && !copy.data;
    ok = ok && method_fit(method, &train, request->sources, &pipeline->fit, err);
    pipeline->fit.non_negative = request->settings->projection == PROJECTION_NON_NEGATIVE;
    if (!ok)
        pipeline_free(pipeline);
    return ok;
}

/* The members' spectra as the method receives them; `copy` holds them if they had to change. */
static bool apply_corrections(const Pipeline *pipeline, const Selection *cases, Matrix *copy,
                              View *spectra, Error *err)
{
    bool harmonises = pipeline->harmoniser.seen && cases->sites;
    if (!member_spectra(cases, harmonises || pipeline->sign.rule != NEGATIVES_RAW, copy, spectra,
                        err))
        return false;
    if (harmonises) {
        g_autofree int *sites = member_values(cases, cases->sites);
        harmoniser_apply(&pipeline->harmoniser, copy, sites);
    }
    if (!sign_rule_apply(&pipeline->sign, copy, err))
        return false;
    if (copy->data)
        *spectra = view_of(copy);
    return true;
}

bool pipeline_features(const Pipeline *pipeline, const Selection *cases, const int *counts,
                       int count_total, Matrix *features, Error *err)
{
    int m = member_count(cases);
    Cases given = {.spectra = {NULL, cases->spectra.rows, m, 0}};
    g_auto(Matrix) cross = {0}, copy = {0};
    g_autofree double *squares = NULL;
    if (pipeline->gram_members) {
        g_autofree int *rows = member_values(cases, cases->gram_rows);
        if (!gram_block(cases->gram, pipeline->gram_members, pipeline->gram_count, rows, m, &cross,
                        err))
            return false;
        squares = g_new(double, m);
        for (int j = 0; j < m; j++)
            squares[j] = view_column(cases->gram, rows[j])[rows[j]];
        given.cross = view_of(&cross);
        given.squares = squares;
    }
    if (!pipeline->gram_only && !apply_corrections(pipeline, cases, &copy, &given.spectra, err))
        return false;
    for (int i = 0; i < count_total; i++)
        if (!pipeline->method->transform(&pipeline->fit, &given, counts[i], &features[i], err))
            return false;
    return true;
}

bool pipeline_sources(const Pipeline *pipeline, int k, Matrix *sources, Error *err)
{
    View all = fit_part(&pipeline->fit, "source");
    return !all.data || sign_rule_display(&pipeline->sign, view_columns(all, 0, k), sources, err);
}

void pipeline_free(Pipeline *pipeline)
{
    harmoniser_free(&pipeline->harmoniser);
    sign_rule_free(&pipeline->sign);
    fit_free(&pipeline->fit);
    g_clear_pointer(&pipeline->gram_members, g_free);
}
