/* model.nc (docs/models.md). */
#include <string.h>

#include "model/model.h"
#include "store/axis_store.h"

#define PART_PREFIX "method_"

/* The matrices that every model has, though some may be empty. */
static const struct {
    const char *name, *meaning;
    size_t offset;
} matrices[] = {
    {"lda_weights", "per class, the weight of each feature", offsetof(Model, lda.weights)},
    {"lda_centre", "subtracted from the features", offsetof(Model, lda.centre)},
    {"lda_offsets", "added to each class's score", offsetof(Model, lda.offsets)},
    {"site_scale", "per site, each point's factor", offsetof(Model, pipeline.harmoniser.scale)},
    {"site_offset", "per site, added to each point", offsetof(Model, pipeline.harmoniser.offset)},
    {"novelty_mean", "mean training spectrum", offsetof(Model, novelty.mean)},
    {"novelty_axes", "principal axes of the training spectra", offsetof(Model, novelty.axes)},
    {"novelty_variances", "along each axis, then outside them", offsetof(Model, novelty.variances)},
};

enum { COMPONENTS, TRAINING_COUNT, FEATURE_COUNT, THRESHOLD, SHIFT, CHANGED, VERSION, SCALARS };
static const char *const scalars[SCALARS][2] = {
    [COMPONENTS] = {"source_count", "number of sources"},
    [TRAINING_COUNT] = {"training_count", "training spectra"},
    [FEATURE_COUNT] = {"feature_count", "features given to the LDA"},
    [THRESHOLD] = {"novelty_threshold", "distance that 1% of held-out spectra exceed"},
    [SHIFT] = {"negatives_shift", "pedestal of negatives: shift"},
    [CHANGED] = {"negatives_changed", "share of training values that the sign rule changed"},
    [VERSION] = {"fit_version", "version of the method's fit"}};

/* Of the values, and of the attributes that decide a prediction. HDF5 has no checksum on either. */
static char *content_hash(const Dataset *file)
{
    static const char *const attributes[] = {"settings", "method", "variant", "harmonised_by"};
    Hasher *hasher = hasher_new();
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        hasher_add_text(hasher, dataset_attribute(file, attributes[i]));
    if (*dataset_attribute(file, "imports")) /* which format version 1 lacks */
        hasher_add_text(hasher, dataset_attribute(file, "imports"));
    for (guint v = 0; v < file->variables->len; v++) {
        const Variable *variable = file->variables->pdata[v];
        hasher_add_text(hasher, variable->name);
        hasher_add_text(hasher, variable_attribute(variable, "positive_start"));
        hasher_add(hasher, variable->shape, sizeof(ptrdiff_t) * variable->rank);
        if (variable->type != TYPE_TEXT)
            hasher_add(hasher, variable->data, variable->size * value_size(variable->type));
        for (ptrdiff_t i = 0; variable->type == TYPE_TEXT && i < variable->size; i++)
            hasher_add_text(hasher, variable->texts[i]);
    }
    return digest_hex(hasher_finish(hasher));
}

static void put_matrix(Dataset *file, const char *name, const char *dimensions, const char *meaning,
                       View values)
{
    Variable *variable = dataset_add(file, name, TYPE_DOUBLE, dimensions, meaning, NULL);
    matrix_assign(&(Matrix){variable->doubles, values.rows, values.cols, values.rows}, values);
}

/* With two dimensions of its own. */
static void put_own_matrix(Dataset *file, const char *name, const char *meaning, View values)
{
    g_autofree char *columns = g_strconcat(name, "_column", NULL);
    g_autofree char *rows = g_strconcat(name, "_row", NULL);
    g_autofree char *both = g_strconcat(columns, " ", rows, NULL);
    dataset_add_dimension(file, columns, values.cols);
    dataset_add_dimension(file, rows, values.rows);
    put_matrix(file, name, both, meaning, values);
}

static void put_pipeline(const Model *model, Dataset *file)
{
    const Pipeline *pipeline = &model->pipeline;
    double values[SCALARS] = {
        [COMPONENTS] = pipeline->fit.components, [TRAINING_COUNT] = model->training_count,
        [FEATURE_COUNT] = model->feature_count,  [THRESHOLD] = model->novelty_threshold,
        [SHIFT] = pipeline->sign.shift,          [CHANGED] = pipeline->sign.changed_share,
        [VERSION] = pipeline->method->version};
    for (int i = 0; i < SCALARS; i++)
        *dataset_add(file, scalars[i][0], TYPE_DOUBLE, "", scalars[i][1], NULL)->doubles =
            values[i];
    dataset_add_int_coordinate(file, "split_point", pipeline->sign.split_points,
                               pipeline->sign.split_count,
                               "point, from 0, whose negative part has a row of its own");
    put_own_matrix(file, "options", "the method's options",
                   (View){pipeline->fit.options, METHOD_MAX_OPTIONS, 1, METHOD_MAX_OPTIONS});
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++) {
        const Matrix *matrix = (const Matrix *)((const char *)model + matrices[i].offset);
        if (matrix->data)
            put_own_matrix(file, matrices[i].name, matrices[i].meaning, view_of(matrix));
    }
    for (guint p = 0; p < pipeline->fit.parts->len; p++) {
        const FitPart *part = &g_array_index(pipeline->fit.parts, FitPart, p);
        g_autofree char *name = g_strconcat(PART_PREFIX, part->name, NULL);
        put_own_matrix(file, name, "part of the fitted method", view_of(&part->values));
    }
}

bool model_save(const Model *model, const char *path, Error *err)
{
    const Pipeline *pipeline = &model->pipeline;
    g_autoptr(Dataset) file = dataset_new("model");
    g_auto(Matrix) sources = {0};
    if (!pipeline_sources(pipeline, pipeline->fit.components, &sources, err))
        return false;
    dataset_inherit_attributes(file, model->provenance);
    dataset_set_attribute(file, "method", pipeline->method->name);
    dataset_set_attribute(file, "variant", model->label);
    if (model->site_label != LABEL_COUNT)
        dataset_set_attribute(file, "harmonised_by", label_names[model->site_label]);
    axis_store(file, &model->frame->axis);
    dataset_add_text_coordinate(file, "class", (const char *const *)model->classes->pdata,
                                model->classes->len, "class");
    dataset_add_text_coordinate(file, "site", (const char *const *)model->sites->pdata,
                                model->sites->len, "centre or batch that is harmonised");
    if (sources.data) {
        dataset_add_int_coordinate(file, "component", NULL, sources.cols, "source");
        put_matrix(file, "source", "component point", "source", view_of(&sources));
    }
    put_pipeline(model, file);
    g_autofree char *hash = content_hash(file);
    dataset_set_attribute(file, "content_sha256", hash);
    return dataset_save(file, path, err);
}

/* Hands the variable's values over to a matrix. */
static Matrix take_matrix(Variable *variable)
{
    if (!variable || variable->type != TYPE_DOUBLE || variable->rank != 2)
        return (Matrix){0};
    return (Matrix){g_steal_pointer(&variable->doubles), variable->shape[1], variable->shape[0],
                    variable->shape[1]};
}

static bool take_names(const Dataset *file, const char *name, GPtrArray *names, Error *err)
{
    const Variable *variable = dataset_need(file, name, TYPE_TEXT, name, err);
    for (ptrdiff_t i = 0; variable && i < variable->size; i++)
        g_ptr_array_add(names, g_strdup(variable->texts[i]));
    return variable != NULL;
}

static bool take_frame(const Dataset *file, Model *model, Error *err)
{
    Cohort *frame = model->frame;
    if (!axis_load(file, &frame->axis, err))
        return false;
    frame->intensity.rows = frame->axis.count;
    frame->simulated = dataset_is_simulated(file);
    for (Label label = 0; label < LABEL_COUNT; label++)
        if (strcmp(dataset_attribute(file, "harmonised_by"), label_names[label]) == 0)
            model->site_label = label;
    model->label = g_strdup(dataset_attribute(file, "variant"));
    dataset_inherit_attributes(model->provenance, file);
    const char *job = dataset_attribute(file, "settings");
    return settings_parse(model->settings, job, strlen(job), "its settings", err)
           && take_names(file, "class", model->classes, err)
           && take_names(file, "site", model->sites, err);
}

static bool take_numbers(const Dataset *file, Model *model, Error *err)
{
    double values[SCALARS];
    for (int i = 0; i < SCALARS; i++) {
        const Variable *variable = dataset_need(file, scalars[i][0], TYPE_DOUBLE, "", err);
        if (!variable)
            return false;
        values[i] = *variable->doubles;
    }
    const Variable *split = dataset_need(file, "split_point", TYPE_INT, "split_point", err);
    Pipeline *pipeline = &model->pipeline;
    if (values[VERSION] > pipeline->method->version)
        return error_set(err, ERROR_INPUT, "its %s was fitted by a newer spectrial; please upgrade",
                         pipeline->method->name);
    if (!split || !fit_init(&pipeline->fit, (int)values[COMPONENTS], err))
        return false;
    model->training_count = (int)values[TRAINING_COUNT];
    model->feature_count = (int)values[FEATURE_COUNT];
    model->novelty_threshold = values[THRESHOLD];
    pipeline->fit.non_negative = model->settings->projection == PROJECTION_NON_NEGATIVE;
    pipeline->sign = (SignRule){
        .rule = pipeline->method->traits & SIGNED ? NEGATIVES_RAW : model->settings->negatives,
        .shift = values[SHIFT],
        .split_points = g_memdup2(split->ints, sizeof(int) * split->size),
        .split_count = (int)split->size,
        .changed_share = values[CHANGED]};
    return true;
}

static void take_matrices(Dataset *file, Model *model)
{
    Pipeline *pipeline = &model->pipeline;
    g_auto(Matrix) options = take_matrix(dataset_find(file, "options"));
    for (ptrdiff_t i = 0; i < MIN(options.rows, METHOD_MAX_OPTIONS); i++)
        pipeline->fit.options[i] = options.data[i];
    for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++)
        *(Matrix *)((char *)model + matrices[i].offset) =
            take_matrix(dataset_find(file, matrices[i].name));
    for (guint v = 0; v < file->variables->len; v++) {
        Variable *variable = file->variables->pdata[v];
        if (!g_str_has_prefix(variable->name, PART_PREFIX))
            continue;
        Matrix part = take_matrix(variable);
        fit_put(&pipeline->fit, variable->name + strlen(PART_PREFIX), &part);
    }
    pipeline->harmoniser.seen = g_new(bool, model->sites->len);
    for (guint s = 0; s < model->sites->len; s++)
        pipeline->harmoniser.seen[s] = true;
}

static bool take_model(Dataset *file, Model *model, Error *err)
{
    g_autofree char *hash = content_hash(file);
    if (strcmp(hash, dataset_attribute(file, "content_sha256")) != 0)
        return error_set(
            err, ERROR_INPUT,
            "the model is damaged or was edited: its contents do not match their hash");
    model->pipeline.method = method_find(dataset_attribute(file, "method"), err);
    if (!model->pipeline.method || !take_frame(file, model, err) || !take_numbers(file, model, err))
        return false;
    take_matrices(file, model);
    return true;
}

Model *model_load(const char *path, Error *err)
{
    g_autoptr(Dataset) file = dataset_load(path, "model", err);
    if (!file)
        return NULL;
    g_autoptr(Model) model = model_new();
    if (take_model(file, model, err))
        return g_steal_pointer(&model);
    error_prefix(err, "%s", path);
    return NULL;
}
