#include "model/model.h"

#include <math.h>

#include "core/text.h"

Predictor *predictor_new(void)
{
    Predictor *predictor = g_new0(Predictor, 1);
    *predictor = (Predictor){.settings = settings_new(),
                             .frame = cohort_new(),
                             .provenance = dataset_new("model"),
                             .classes = g_ptr_array_new_with_free_func(g_free),
                             .site_label = LABEL_COUNT,
                             .sites = g_ptr_array_new_with_free_func(g_free),
                             .novelty_threshold = NAN};
    return predictor;
}

void predictor_free(Predictor *predictor)
{
    if (!predictor)
        return;
    settings_free(predictor->settings);
    cohort_free(predictor->frame);
    dataset_free(predictor->provenance);
    g_free(predictor->label);
    pipeline_free(&predictor->pipeline);
    g_ptr_array_unref(predictor->classes);
    lda_free(&predictor->lda);
    g_ptr_array_unref(predictor->sites);
    novelty_free(&predictor->novelty);
    g_free(predictor);
}

Axis predictor_axis(const Predictor *predictor)
{
    const Cohort *frame = predictor->frame;
    return (Axis){frame->axis, frame->intensity.rows, frame->positive_start, frame->axis_units};
}

int predictor_mixes(const Predictor *predictor)
{
    return predictor->pipeline.method->traits & MIXES ? predictor->pipeline.model.components : 0;
}

char *predictor_describe(const Predictor *predictor)
{
    GString *out = g_string_new(NULL);
    const Pipeline *pipeline = &predictor->pipeline;
    g_string_printf(
        out, "%s with %d %s%s, fitted to %d %sspectra of %td points\n", predictor->label,
        pipeline->model.components, pipeline->method->traits & COUNTS_PEAKS ? "peak" : "source",
        text_plural(pipeline->model.components), predictor->training_count,
        predictor->frame->simulated ? "simulated " : "", predictor->frame->intensity.rows);
    g_autofree char *classes = text_list(predictor->classes, 30);
    g_autofree char *sites = text_list(predictor->sites, 30);
    g_string_append_printf(out, "Classes: %s\n",
                           *classes ? classes : "none; it gives features only");
    if (predictor->site_label != LABEL_COUNT)
        g_string_append_printf(out, "Harmonised by %s: %s\n", label_names[predictor->site_label],
                               *sites ? sites : "none has two training spectra");
    g_autofree char *signs = sign_rule_describe(&pipeline->sign);
    if (signs)
        g_string_append_printf(out, "%s\n", signs);
    if (pipeline->method->traits & KEEPS_SPECTRA)
        g_string_append_printf(out,
                               "%s needs the training spectra to place new ones, so the model "
                               "holds them, without ids: share it as you would share them\n",
                               pipeline->method->name);
    return g_string_free(out, FALSE);
}
