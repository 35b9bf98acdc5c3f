/* The public face of models. */
#include "model/model.h"
#include "api/arguments.h"
#include "workflow/workflow.h"

bool spectrial_model_fit(spectrial_team *team, const spectrial_settings *settings,
                         const spectrial_cohort *cohort, const spectrial_monitor *monitor,
                         spectrial_model **model, spectrial_error *err)
{
    USE_LIBRARIES;
    if (model)
        *model = NULL;
    return MASTER_GIVES(team, err, settings, model)
           && fit_model(team, settings, cohort, monitor, model, err);
}

bool spectrial_model_save(const spectrial_model *model, const char *path, spectrial_error *err)
{
    return GIVEN(err, model, path) && model_save(model, path, err);
}

spectrial_model *spectrial_model_load(const char *path, spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, path) ? model_load(path, err) : NULL;
}

void spectrial_model_free(spectrial_model *model)
{
    model_free(model);
}

char *spectrial_model_describe(const spectrial_model *model)
{
    return model ? model_describe(model) : NULL;
}

size_t spectrial_model_classes(const spectrial_model *model)
{
    return model ? model->classes->len : 0;
}

const char *spectrial_model_class(const spectrial_model *model, size_t index)
{
    return index < spectrial_model_classes(model) ? model->classes->pdata[index] : NULL;
}

size_t spectrial_model_features(const spectrial_model *model)
{
    return model ? model->feature_count : 0;
}

size_t spectrial_model_sources(const spectrial_model *model)
{
    return model ? model_mixes(model) : 0;
}

bool spectrial_model_harmonises(const spectrial_model *model)
{
    return model && model->site_label != LABEL_COUNT;
}

size_t spectrial_model_points(const spectrial_model *model)
{
    return model ? model->frame->axis.count : 0;
}

const double *spectrial_model_axis(const spectrial_model *model)
{
    return model ? model->frame->axis.values : NULL;
}

const double *spectrial_model_source(const spectrial_model *model, size_t index)
{
    View sources = model ? fit_part(&model->pipeline.fits[STAGE_METHOD], "source") : (View){0};
    return index < (size_t)sources.cols ? view_column(sources, (ptrdiff_t)index) : NULL;
}

spectrial_cohort *spectrial_model_read(const spectrial_model *model,
                                       const spectrial_settings *settings,
                                       const spectrial_monitor *monitor, spectrial_error *err)
{
    USE_LIBRARIES;
    Cohort *cases = GIVEN(err, model, settings) ? model_read(model, settings, monitor, err) : NULL;
    if (cases)
        cohort_tell_notes(cases, 0, monitor);
    return cases;
}

bool spectrial_model_predict(const spectrial_model *model, const spectrial_cohort *cases,
                             const spectrial_predictions *into, spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, model, cases, into) && predict_cases(model, cases, 1, into, err);
}

bool spectrial_model_project(const spectrial_model *model, const spectrial_cohort *cases,
                             double *features, spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, model, cases, features)
           && predict_cases(model, cases, 1, &(spectrial_predictions){.features = features}, err);
}

bool spectrial_model_write_csv(const spectrial_model *model, const spectrial_cohort *cases,
                               FILE *out, const spectrial_monitor *monitor, spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, model, cases, out)
           && predict_csv(model, cases, out, NULL, NULL, monitor, err);
}

bool spectrial_model_write_report(const spectrial_model *model, const spectrial_settings *settings,
                                  const spectrial_cohort *cases, FILE *out, const char *folder,
                                  const spectrial_monitor *monitor, spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, model, settings, cases, out)
           && predict_csv(model, cases, out, settings, folder, monitor, err);
}
