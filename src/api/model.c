/* The public face of models. */
#include "model/model.h"
#include "import/read.h"
#include "linalg/dense.h"
#include "parallel/scalapack.h"
#include "study/study.h"
#include "workflow/arguments.h"
#include "workflow/inputs.h"

static bool method_distributes(const Settings *settings)
{
    Error unused; /* the fit meets the same error, and reports it */
    g_autoptr(GArray) variants = variants_resolve(settings, STUDY_USUAL_METHODS, &unused);
    return variants && g_array_index(variants, Variant, 0).method->traits & DISTRIBUTES;
}

bool spectrial_model_fit(spectrial_team *team, const spectrial_settings *settings,
                         const spectrial_cohort *cohort, const spectrial_monitor *monitor,
                         spectrial_model **model, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (model)
        *model = NULL;
    g_auto(Inputs) inputs = {0};
    if (!MASTER_GIVES(team, model, err)
        || !inputs_open(team, settings, cohort, monitor, &inputs, err))
        return false;
    const Settings *job = inputs.settings;
    bool master = team_is_master(team);
    g_autoptr(Distribution) distribution = NULL;
    if (method_distributes(job)) {
        if (!share_cohort(team, &inputs.shared, err))
            return false;
        distribution = scalapack_open(team, job, cohort_size(inputs.shared.cohort));
    }
    g_autoptr(Model) fitted = master || distribution
                                  ? model_fit(job, inputs.shared.cohort, distribution, monitor, err)
                                  : NULL;
    if (!team_agree(team, fitted || !(master || distribution), err))
        return false;
    if (master && model)
        *model = g_steal_pointer(&fitted);
    return true;
}

bool spectrial_model_save(const spectrial_model *model, const char *path, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(model, err) || !GIVEN(path, err))
        return false;
    caller_hush_hdf5();
    return model_save(model, path, err);
}

spectrial_model *spectrial_model_load(const char *path, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(path, err))
        return NULL;
    caller_hush_hdf5();
    return model_load(path, err);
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

spectrial_cohort *spectrial_model_read(const spectrial_model *model,
                                       const spectrial_settings *settings,
                                       const spectrial_monitor *monitor, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(model, err) || !GIVEN(settings, err))
        return NULL;
    caller_hush_hdf5();
    Cohort *cases = model_read(model, settings, monitor, err);
    if (cases)
        cohort_tell_notes(cases, 0, monitor);
    return cases;
}

bool spectrial_model_predict(const spectrial_model *model, const spectrial_cohort *cases,
                             const spectrial_predictions *into, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(model, err) || !GIVEN(cases, err) || !GIVEN(into, err))
        return false;
    const Axis *axis = &model->frame->axis;
    dense_use_one_thread();
    if (axis_same_points(&cases->axis, axis))
        return (align_check_kind(&cases->axis, axis, "the model", err)
                || error_wrap(err, "the cohort"))
               && model_apply(model, cases, into, err);
    g_autoptr(Cohort) moved = cohort_reshape(cases, model->settings, axis, err);
    return moved && model_apply(model, moved, into, err);
}

bool spectrial_model_project(const spectrial_model *model, const spectrial_cohort *cases,
                             double *features, spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(features, err))
        return false;
    return spectrial_model_predict(model, cases, &(spectrial_predictions){.features = features},
                                   err);
}
