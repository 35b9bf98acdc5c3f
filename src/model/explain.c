#include "model/explain.h"

#include <string.h>

enum {
    /* Spectra are shown as they are before this step, while their peaks keep their heights. */
    SHOWN_STEP = MIN((int)STEP_AT_scale, (int)STEP_AT_negatives),
    LEAST_PATIENTS = 3, /* a mean of fewer would nearly be somebody's spectrum */
    MOST_WINDOWS = 128
};

static Matrix borrowed(View values)
{
    return (Matrix){(double *)values.data, values.rows, values.cols, values.stride};
}

static bool place_on_plane(const Model *model, View features, Matrix *plane, Error *err)
{
    const Fit *fit = &model->pipeline.fits[STAGE_LDA];
    Lda lda = {.weights = borrowed(fit_part(fit, "lda_weights")),
               .centre = borrowed(fit_part(fit, "lda_centre")),
               .between = model->summary.between};
    return lda_plane(&lda, features, plane, err);
}

static void summarise_class(ClassSummary *summary, int class, View spectra, View plane,
                            const int *labels, const Factor *patients)
{
    double *mean = matrix_column(&summary->means, class);
    double *place = matrix_column(&summary->places, class), size = 0;
    g_autofree bool *seen = g_new0(bool, patients->count);
    int patient_count = 0;
    for (ptrdiff_t j = 0; j < spectra.cols; j++) {
        if (labels[j] != class)
            continue;
        const double *at = view_column(plane, j), *spectrum = view_column(spectra, j);
        const double moments[] = {at[0], at[1], at[0] * at[0], at[0] * at[1], at[1] * at[1]};
        for (size_t m = 0; m < G_N_ELEMENTS(moments); m++)
            place[m] += moments[m];
        for (ptrdiff_t i = 0; i < spectra.rows; i++)
            mean[i] += spectrum[i];
        size++;
        patient_count += !seen[patients->codes[j]];
        seen[patients->codes[j]] = true;
    }
    for (ptrdiff_t i = 0; i < spectra.rows; i++)
        mean[i] = patient_count < LEAST_PATIENTS ? NAN : mean[i] / size;
    for (ptrdiff_t m = 0; m < summary->places.rows; m++)
        place[m] /= size;
    place[2] -= place[0] * place[0];
    place[3] -= place[0] * place[1];
    place[4] -= place[1] * place[1];
}

bool model_summarise(Model *model, SpectrumSet *set, View features, const int *labels,
                     const Cohort *labelled, Error *err)
{
    ClassSummary *summary = &model->summary;
    g_auto(Subset) all = subset_of(set, NULL);
    g_auto(Factor) patients = cohort_factor(labelled, LABEL_PATIENT);
    g_auto(Matrix) plane = {0};
    if (!subset_fetch(set, &all, err)
        || !pipeline_treat(&model->pipeline, set->treated, SHOWN_STEP, &all, err)
        || !matrix_copy(fit_part(&model->pipeline.fits[STAGE_LDA], "lda_between"),
                        &summary->between, err)
        || !place_on_plane(model, features, &plane, err)
        || !matrix_alloc(&summary->means, all.cases.spectra.rows, model->classes->len, err)
        || !matrix_alloc(&summary->places, 5, model->classes->len, err))
        return false;
    for (int c = 0; c < (int)model->classes->len; c++)
        summarise_class(summary, c, all.cases.spectra, view_of(&plane), labels, &patients);
    return true;
}

/* Of spectra as they are shown. */
static bool features_of(const Model *model, View spectra, Matrix *features, Error *err)
{
    const Pipeline *pipeline = &model->pipeline;
    const Fit *fit = &pipeline->fits[STAGE_METHOD];
    g_auto(Subset) subset = {.cases = {.spectra = spectra, .axis = &model->frame->axis}};
    return pipeline_treat(pipeline, SHOWN_STEP, STEP_COUNT, &subset, err)
           && pipeline->stages[STAGE_METHOD]->transform(fit, &subset.cases, fit->components,
                                                        features, err);
}

static bool is_linear(const Pipeline *pipeline)
{
    for (int s = SHOWN_STEP; s < STAGE_COUNT; s++)
        if (pipeline->stages[s] && !pipeline->stages[s]->back)
            return false;
    return true;
}

/* Multiplies each point's departure by its weight in the log-odds. */
static bool weigh_departures(const Model *model, int winner, int rival, double *departures,
                             Error *err)
{
    const Pipeline *pipeline = &model->pipeline;
    g_auto(Matrix) weights = {0};
    if (!matrix_alloc(&weights, model->classes->len, 1, err))
        return false;
    weights.data[winner] = 1;
    weights.data[rival] = -1;
    for (int s = STAGE_COUNT - 1; s >= SHOWN_STEP; s--) {
        Matrix earlier = {0};
        if (!pipeline->stages[s])
            continue;
        if (!pipeline->stages[s]->back(&pipeline->fits[s], view_of(&weights), &earlier, err))
            return false;
        matrix_free(&weights);
        weights = earlier;
    }
    for (ptrdiff_t i = 0; i < weights.rows; i++)
        departures[i] *= weights.data[i];
    return true;
}

/* Takes away the departures of one window at a time, and shares the log-odds that this loses among
 * the window's points by the size of their departures (occlusion; Zeiler and Fergus 2014). */
static bool occlude_departures(const Model *model, View spectrum, int winner, int rival,
                               double *departures, Error *err)
{
    ptrdiff_t points = spectrum.rows, windows = CLAMP(points, 1, MOST_WINDOWS);
    g_auto(Matrix) changed = {0}, features = {0}, scores = {0};
    if (!matrix_alloc(&changed, points, windows + 1, err))
        return false;
    for (ptrdiff_t w = 0; w <= windows; w++) {
        memcpy(matrix_column(&changed, w), spectrum.data, sizeof(double) * points);
        for (ptrdiff_t i = w * points / windows; w < windows && i < (w + 1) * points / windows; i++)
            matrix_column(&changed, w)[i] -= departures[i];
    }
    if (!features_of(model, view_of(&changed), &features, err)
        || !stage_lda.transform(&model->pipeline.fits[STAGE_LDA],
                                &(Cases){.spectra = view_of(&features)}, 0, &scores, err))
        return false;
    const double *whole = matrix_column(&scores, windows);
    for (ptrdiff_t w = 0; w < windows; w++) {
        const double *without = matrix_column(&scores, w);
        double lost = whole[winner] - whole[rival] - (without[winner] - without[rival]), size = 0;
        ptrdiff_t first = w * points / windows, end = (w + 1) * points / windows;
        for (ptrdiff_t i = first; i < end; i++)
            size += fabs(departures[i]);
        for (ptrdiff_t i = first; size > 0 && i < end; i++)
            departures[i] = lost * fabs(departures[i]) / size;
    }
    return true;
}

bool model_explain(const Model *model, const Cohort *cases, int j, int winner, int rival,
                   Explanation into, Error *err)
{
    const Settings *settings = model_variant(model)->settings;
    const Matrix *means = &model->summary.means;
    int site = model_find_site(model, cases, j), learnt = steps_first_learning(settings, 0);
    g_auto(Subset) one = {.cases = {.axis = &model->frame->axis, .sites = &site, .first = j}};
    g_auto(Matrix) features = {0}, plane = {0};
    if (!matrix_copy(view_columns(cases->intensity, j, 1), &one.copy, err))
        return false;
    View spectrum = one.cases.spectra = view_of(&one.copy);
    if (!steps_treat(settings, 0, learnt, one.cases.axis, j, &one.copy, NULL, err)
        || !pipeline_treat(&model->pipeline, learnt, SHOWN_STEP, &one, err))
        return false;
    /* Halfway between the two means, a linear pipeline favours neither class but by its prior. */
    for (ptrdiff_t i = 0; i < spectrum.rows; i++) {
        into.spectrum[i] = spectrum.data[i];
        into.evidence[i] =
            means->data
                ? spectrum.data[i]
                      - (matrix_column(means, winner)[i] + matrix_column(means, rival)[i]) / 2
                : NAN;
    }
    into.place[0] = into.place[1] = NAN;
    if (!means->data)
        return true;
    if (!features_of(model, spectrum, &features, err)
        || !place_on_plane(model, view_of(&features), &plane, err))
        return false;
    memcpy(into.place, plane.data, 2 * sizeof(double));
    if (isnan(into.evidence[0]))
        return true;
    return is_linear(&model->pipeline)
               ? weigh_departures(model, winner, rival, into.evidence, err)
               : occlude_departures(model, spectrum, winner, rival, into.evidence, err);
}
