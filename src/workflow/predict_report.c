/* New cases: what their report needs from the model. */
#include "analysis/report/cases/cases.h"
#include "model/explain.h"
#include "workflow/workflow.h"

static int second_likeliest(const double *posteriors, int class_count, int winner)
{
    int rival = winner == 0;
    for (int c = 0; c < class_count; c++)
        if (c != winner && posteriors[c] > posteriors[rival])
            rival = c;
    return rival;
}

bool predict_report(const Model *model, const Cohort *cases, const spectrial_predictions *found,
                    const Settings *settings, const char *folder, Error *err)
{
    if (!model->classes->len)
        return error_set(err, ERROR_INPUT,
                         "the model was fitted without classes, so it has no answer to report on");
    bool same = axis_same_points(&cases->axis, &model->frame->axis);
    g_autoptr(Cohort) moved = same ? NULL : model_reshape(model, cases, err);
    if (!same && !moved)
        return false;
    g_autofree char *description = model_describe(model);
    ExplainedCase explained[MOST_CASE_PAGES];
    ScoredCases scored = {.cases = same ? cases : moved,
                          .found = *found,
                          .class_count = (int)model->classes->len,
                          .classes = (const char *const *)model->classes->pdata,
                          .model = description,
                          .calibrated =
                              model->calibration.linear != 1 || model->calibration.logarithmic != 0,
                          .harmonises = model->site_label != LABEL_COUNT,
                          .simulated = cases->simulated || model->frame->simulated,
                          .means = view_of(&model->summary.means),
                          .places = view_of(&model->summary.places),
                          .explained = explained};
    int samples[MOST_CASE_PAGES];
    scored.explained_count = cases_choose(&scored, samples);
    g_auto(Matrix) curves = {0};
    if (!matrix_alloc(&curves, model->frame->axis.count, 2 * (ptrdiff_t)scored.explained_count + 1,
                      err))
        return false;
    for (ptrdiff_t k = 0; k < scored.explained_count; k++) {
        int j = samples[k], winner = found->predicted[j];
        Explanation into = {matrix_column(&curves, 2 * k), matrix_column(&curves, 2 * k + 1),
                            explained[k].place};
        explained[k] = (ExplainedCase){j, -1, into.spectrum, into.evidence, {NAN, NAN}};
        if (winner < 0)
            continue;
        explained[k].rival = second_likeliest(found->posteriors + (ptrdiff_t)j * scored.class_count,
                                              scored.class_count, winner);
        if (!model_explain(model, scored.cases, j, winner, explained[k].rival, into, err))
            return false;
    }
    return cases_report(&scored, settings, folder, err);
}
