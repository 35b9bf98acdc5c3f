#include "explore/explore_file.h"

#include <string.h>

#include "explore/finding.h"
#include "store/provenance.h"
#include "study/class_spectra.h"

#define CONFIGURATION "method source_count"

/* An outcome travels in a GByteArray, which counts in 32 bits. */
#define MOST_OUTCOME_BYTES 2e9

static const struct {
    const char *name, *meaning;
} diagnostics[] = {
#define DIAGNOSTIC(id, name, meaning) {name, meaning},
#include "methods/diagnostics.def"
#undef DIAGNOSTIC
};

/** The variable of one separation: "raw_", "class", "separation_p". */
static char *separation_name(bool raw, const char *role, const char *ending)
{
    return g_strconcat(raw ? "raw_" : "", role, "_", ending, NULL);
}

static const struct {
    const char *ending, *meaning;
    size_t offset;
} separation_numbers[] = {
    {"separation", "AUC with which similarity tells pairs that share the label; 0.5 is none",
     offsetof(SeparationFinding, auc)},
    {"separation_p", "p of that AUC, from permuting patients", offsetof(SeparationFinding, p)},
    {"difference", "mean similarity of pairs that share the label, less that of the others",
     offsetof(SeparationFinding, difference)},
};

static void add_separation(Dataset *file, bool raw, const char *role)
{
    const char *dimensions = raw ? "" : CONFIGURATION;
    g_autofree char *reason = separation_name(raw, role, "reason");

    for (size_t i = 0; i < G_N_ELEMENTS(separation_numbers); i++) {
        g_autofree char *name = separation_name(raw, role, separation_numbers[i].ending);

        dataset_add(file, name, TYPE_DOUBLE, dimensions, separation_numbers[i].meaning, NULL);
    }
    dataset_add(file, reason, TYPE_TEXT, dimensions, "why separation is undefined", NULL);
}

static void put_separation(Dataset *file, bool raw, const char *role, ptrdiff_t cell,
                           const SeparationFinding *finding)
{
    g_autofree char *reason = separation_name(raw, role, "reason");

    for (size_t i = 0; i < G_N_ELEMENTS(separation_numbers); i++) {
        g_autofree char *name = separation_name(raw, role, separation_numbers[i].ending);

        memcpy(dataset_find(file, name)->doubles + cell,
               (const char *)finding + separation_numbers[i].offset, sizeof(double));
    }
    variable_set_text(dataset_find(file, reason), cell, finding->reason);
}

static void add_orders(Dataset *file, const Exploration *exploration)
{
    const Orders *orders = &exploration->orders;
    const char *names[MOST_ORDERS];
    int n = cohort_size(exploration->cohort);

    for (int o = 0; o < orders->count; o++)
        names[o] = orders->labels[o] == LABEL_ID ? "input" : label_names[orders->labels[o]];
    dataset_add_text_coordinate(file, "order", names, orders->count,
                                "what the spectra are sorted by");
    dataset_add_int_coordinate(file, "position", NULL, n, "place in an order");
    dataset_add_int_coordinate(file, "row", NULL, orders->rows, "block of positions");
    dataset_add_int_coordinate(file, "column", NULL, orders->rows, "block of positions");
    Variable *sample =
        dataset_add(file, "order_sample", TYPE_INT, "order position", "index into sample", NULL);
    Variable *group = dataset_add(file, "order_group", TYPE_TEXT, "order position",
                                  "the label that the order sorts by", NULL);
    Variable *start = dataset_add(file, "block_start", TYPE_INT, "row", "first position", NULL);

    for (int o = 0; o < orders->count; o++)
        for (int i = 0; i < n; i++) {
            sample->ints[AT(sample, o, i)] = orders->samples[o][i];
            if (orders->labels[o] != LABEL_ID)
                variable_set_text(
                    group, AT(group, o, i),
                    cohort_label(exploration->cohort, orders->labels[o], orders->samples[o][i]));
        }
    for (int row = 0; row < orders->rows; row++)
        start->ints[row] = row * orders->block;
}

static void add_class_spectra(Dataset *file, const Exploration *exploration)
{
    const Factor *classes = &exploration->classes;
    View spectra = exploration->cohort->intensity;

    dataset_add_text_coordinate(file, "class", (const char *const *)classes->names->pdata,
                                classes->count, "class");
    class_spectra_define(file);
    for (int c = 0; c < classes->count; c++)
        class_spectra_fill(file, c, spectra, NULL, classes->codes, (int)spectra.cols, c);
}

static void add_design(Dataset *file, const Exploration *exploration)
{
    const Settings *settings = exploration->settings;
    g_autofree char *permutations = g_strdup_printf("%d", settings->separation_permutations);

    provenance_add(file, settings, exploration->cohort);
    provenance_add_cohort(file, exploration->cohort, "diagnosis");
    variants_describe(exploration->variants, file);
    dataset_set_attribute(file, "similarity",
                          exploration->measure == MEASURE_COSINE ? "cosine" : "correlation");
    dataset_set_attribute(file, "permutations", permutations);
    if (exploration->batch_label != LABEL_ID)
        dataset_set_attribute(file, "batch_label", label_names[exploration->batch_label]);
    add_orders(file, exploration);
    if (exploration->classes.count > 0)
        add_class_spectra(file, exploration);
    if (exploration->folds)
        memcpy(dataset_add(file, "test_fold", TYPE_INT, "sample",
                           "fold that holds the sample out of a supervised method", NULL)
                   ->ints,
               exploration->folds, cohort_size(exploration->cohort) * sizeof(int));
}

static void add_findings(Dataset *file)
{
    dataset_add(file, "embedding", TYPE_DOUBLE, CONFIGURATION " sample component",
                "coordinate; held out for a supervised method", NULL);
    dataset_add(file, "failed", TYPE_SHORT, CONFIGURATION, "1 if the fit failed", NULL);
    dataset_add(file, "failure", TYPE_TEXT, CONFIGURATION, "why the fit failed", NULL);
    dataset_add(file, "feature_count", TYPE_DOUBLE, CONFIGURATION, "dimensions, or bins left",
                NULL);
    for (int d = 0; d < DIAGNOSTIC_COUNT; d++)
        dataset_add(file, diagnostics[d].name, TYPE_DOUBLE, CONFIGURATION, diagnostics[d].meaning,
                    NULL);
    dataset_add(file, "similarity", TYPE_FLOAT, CONFIGURATION " order row column",
                "mean similarity of two blocks' embeddings", NULL);
    dataset_add(file, "raw_similarity", TYPE_FLOAT, "order row column",
                "mean similarity of two blocks' spectra", NULL);
    for (int raw = 0; raw < 2; raw++) {
        add_separation(file, raw, "class");
        add_separation(file, raw, "batch");
    }
}

static double similarity_bytes(const Orders *orders)
{
    return (double)orders->count * orders->rows * orders->rows * sizeof(float);
}

static bool check_size(const Exploration *exploration, double counts, double components, Error *err)
{
    double each = similarity_bytes(&exploration->orders)
                  + components * cohort_size(exploration->cohort) * sizeof(double);

    if (each * counts > MOST_OUTCOME_BYTES)
        return error_set(err, ERROR_INPUT,
                         "one method's embeddings and similarity matrices would pass 2 GB; ask for "
                         "fewer sources or a lower similarity-size");
    return dataset_can_hold(each * (counts * exploration->variants->len + 1), err)
           || error_wrap(err, "the embeddings and similarity matrices");
}

Dataset *explore_file_new(const Exploration *exploration, Error *err)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(int));
    int components = 1;

    for (guint t = 1; t < exploration->tasks->len; t++) {
        const ExploreTask *task = exploration_task(exploration, t);

        g_array_append_vals(counts, task->counts, task->count_total);
        if (!task_has(task, COUNTS_PEAKS))
            components = MAX(components, task->counts[task->count_total - 1]);
    }
    if (!check_size(exploration, counts_tidy(counts)->len, components, err))
        return NULL;
    Dataset *file = dataset_new("explore");

    dataset_add_int_coordinate(file, "source_count", &g_array_index(counts, int, 0), counts->len,
                               "number of dimensions, or of peaks kept");
    dataset_add_int_coordinate(file, "component", NULL, components, "dimension of an embedding");
    add_design(file, exploration);
    add_findings(file);
    return file;
}

static ptrdiff_t cell_of(const Dataset *file, const ExploreTask *task, int i)
{
    const Variable *counts = dataset_find(file, "source_count");
    ptrdiff_t k = 0;

    while (counts->ints[k] != task->counts[i])
        k++;
    return task->method * counts->size + k;
}

/** Returns the bytes that follow the coordinates. */
static const char *put_fit(Dataset *file, ptrdiff_t cell, const Finding *finding, const char *bytes)
{
    ptrdiff_t n = dataset_length(file, "sample"), components = dataset_length(file, "component");
    double *embedding = dataset_find(file, "embedding")->doubles + cell * n * components;
    g_autofree char *failure = g_utf8_make_valid(finding->failure, -1);
    size_t size = finding->dimensions * sizeof(double);

    dataset_find(file, "failed")->shorts[cell] = (int16_t)(*failure != '\0');
    variable_set_text(dataset_find(file, "failure"), cell, failure);
    if (*failure)
        return bytes;
    dataset_find(file, "feature_count")->doubles[cell] = finding->feature_count;
    for (int d = 0; d < DIAGNOSTIC_COUNT; d++)
        dataset_find(file, diagnostics[d].name)->doubles[cell] = finding->diagnostics[d];
    for (ptrdiff_t j = 0; j < n; j++, bytes += size)
        memcpy(embedding + j * components, bytes, size);
    return bytes;
}

void explore_file_record(Dataset *file, const Exploration *exploration, const ExploreTask *task,
                         const void *outcome)
{
    const char *bytes = outcome;
    bool raw = !task->variant;
    size_t size = (size_t)similarity_bytes(&exploration->orders);
    char *similarity = dataset_find(file, raw ? "raw_similarity" : "similarity")->data;

    for (int i = 0; i < task->count_total; i++) {
        ptrdiff_t cell = raw ? 0 : cell_of(file, task, i);
        Finding finding;

        memcpy(&finding, bytes, sizeof finding);
        bytes += sizeof finding;
        if (!raw)
            bytes = put_fit(file, cell, &finding, bytes);
        if (*finding.failure)
            continue;
        put_separation(file, raw, "class", cell, &finding.of_class);
        put_separation(file, raw, "batch", cell, &finding.of_batch);
        memcpy(similarity + cell * size, bytes, size);
        bytes += size;
    }
}
