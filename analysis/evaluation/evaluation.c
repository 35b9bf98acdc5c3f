#include "analysis/evaluation/evaluation.h"

#include <string.h>

#include "analysis/study/reliability.h"

const Score evaluation_scores[SCORE_COUNT] = {
    [SCORE_BER] = {"ber", "BER", NULL, false},
    [SCORE_RECALL] = {"recall", "recall by spectrum", "selected_accuracy", true},
    [SCORE_SENSITIVITY] = {"sensitivity", "sensitivity by patient", "selected_sensitivity", true},
    [SCORE_SPECIFICITY] = {"specificity", "specificity by patient", "selected_specificity", true},
    [SCORE_AUC] = {"auc", "AUC by patient", "selected_auc", true}};

static const struct {
    const char *name, *dimensions, *meaning;
} sums[SUM_COUNT] = {
    [SUM_CONFUSION] = {"confusion", CONFUSION, "spectra"},
    [SUM_PATIENTS] = {"patients", "", "patients with a scored spectrum"},
    [SUM_CLASS_PATIENTS] = {"class_patients", "class", "patients with a spectrum of the class"},
    [SUM_UNLIKE] = {"unlike_training", "", "scored spectra that are unlike the training spectra"},
    [SUM_UNLABELLED] = {"unlabelled", "", "spectra left out for having no class"},
    [SUM_EMPTY] = {"empty", "", "spectra left out for being all zero"},
    [SUM_UNHARMONISED] = {"unharmonised", "", "scored spectra of a site that the model lacks"},
    [SUM_BRIER] = {"brier_sum", "", "Brier score times the sum of calibration_spectra"},
    [SUM_BIN_SPECTRA] = {"calibration_spectra", "bin", "spectra"},
    [SUM_BIN_WEIGHT] = {"calibration_weight", "bin", "spectra, weighted by the model's priors"},
    [SUM_BIN_POSTERIOR] = {"calibration_posterior", "bin", "weighted sum of highest posteriors"},
    [SUM_BIN_RIGHT] = {"calibration_right", "bin", "weighted count of right predictions"}};

Interval interval_add(Dataset *dataset, const char *name, const char *dimensions,
                      const char *long_name)
{
    g_autofree char *low = g_strconcat(name, "_low", NULL);
    g_autofree char *high = g_strconcat(name, "_high", NULL);
    dataset_add(dataset, name, TYPE_DOUBLE, dimensions, long_name, NULL);
    dataset_add(dataset, low, TYPE_DOUBLE, dimensions, "lower 95% limit", NULL);
    dataset_add(dataset, high, TYPE_DOUBLE, dimensions, "upper 95% limit", NULL);
    return interval_of(dataset, name);
}

void interval_put(Interval interval, ptrdiff_t offset, Estimate estimate)
{
    interval.value->doubles[offset] = estimate.value;
    interval.low->doubles[offset] = estimate.low;
    interval.high->doubles[offset] = estimate.high;
}

/* One list of variables serves to make a file and to check one. `fault` is NULL for a new file. */
typedef struct {
    Dataset *dataset;
    Error *fault;
    bool by_site;
} Layout;

static char *name_in(Layout layout, const char *name)
{
    return g_strconcat(layout.by_site ? "centre_" : "", name, NULL);
}

static char *dimensions_in(Layout layout, const char *dimensions)
{
    return g_strchomp(g_strconcat(layout.by_site ? "site " : "", dimensions, NULL));
}

static Variable *bind_variable(Layout layout, const char *stem, ValueType type, const char *shape,
                               const char *meaning)
{
    g_autofree char *name = name_in(layout, stem), *dimensions = dimensions_in(layout, shape);
    if (layout.fault)
        return (Variable *)read_needed((Reader){layout.dataset, layout.fault}, name, type,
                                       dimensions);
    Variable *variable = dataset_add(layout.dataset, name, type, dimensions, meaning, NULL);
    if (type == TYPE_DOUBLE)
        memset(variable->doubles, 0, sizeof(double) * variable->size);
    return variable;
}

static Interval bind_interval(Layout layout, const char *stem, const char *shape,
                              const char *meaning)
{
    g_autofree char *name = name_in(layout, stem), *dimensions = dimensions_in(layout, shape);
    return layout.fault ? read_interval((Reader){layout.dataset, layout.fault}, name, dimensions)
                        : interval_add(layout.dataset, name, dimensions, meaning);
}

static void bind_all(Evaluation *e, Error *fault)
{
    Layout whole = {e->dataset, fault, false}, by_site = {e->dataset, fault, true};
    Error unused = {0};
    Reader file = {e->dataset, fault ? fault : &unused};
    e->class_names = read_needed(file, "class", TYPE_TEXT, "class");
    e->site_names = read_needed(file, "site", TYPE_TEXT, "site");
    e->other_names = read_needed(file, "other_class", TYPE_TEXT, "other_class");
    e->classes = variable_length(e->class_names, 0);
    e->sites = variable_length(e->site_names, 0);
    e->others = variable_length(e->other_names, 0);
    for (int s = 0; s < SCORE_COUNT; s++) {
        const Score *score = &evaluation_scores[s];
        const char *shape = score->by_class ? "class" : "";
        e->scores[s] = bind_interval(whole, score->name, shape, score->title);
        e->site_scores[s] = bind_interval(by_site, score->name, shape, score->title);
    }
    for (Sum s = 0; s < SUM_COUNT; s++) {
        e->sums[s] =
            bind_variable(whole, sums[s].name, TYPE_DOUBLE, sums[s].dimensions, sums[s].meaning);
        if (s < SUMS_BY_SITE)
            e->site_sums[s] = bind_variable(by_site, sums[s].name, TYPE_DOUBLE, sums[s].dimensions,
                                            sums[s].meaning);
    }
    e->expected = bind_interval(whole, "expected_ber", "", "selected BER of the model's study");
    e->brier = bind_variable(whole, "brier", TYPE_DOUBLE, "", "Brier score, averaged over classes");
    e->other_confusion = bind_variable(whole, "other_confusion", TYPE_DOUBLE,
                                       "other_class predicted_class", "spectra, counted apart");
    e->site_digests = bind_variable(by_site, "digest", TYPE_TEXT, "",
                                    "sum of the spectra's fingerprints, in hexadecimal");
}

Evaluation evaluation_new(Names classes, Names sites, Names others)
{
    Evaluation evaluation = {.dataset = dataset_new("evaluation")};
    Dataset *file = evaluation.dataset;
    dataset_add_text_coordinate(file, "class", classes.names, classes.count, "true class");
    dataset_add_text_coordinate(file, "predicted_class", classes.names, classes.count,
                                "predicted class");
    dataset_add_text_coordinate(file, "other_class", others.names, others.count,
                                "class that the model lacks");
    dataset_add_text_coordinate(file, "site", sites.names, sites.count, "centre");
    dataset_add_int_coordinate(file, "bin", NULL, RELIABILITY_BINS, "bin of the highest posterior");
    bind_all(&evaluation, NULL);
    return evaluation;
}

bool evaluation_load(const char *path, Evaluation *evaluation, Error *err)
{
    Error fault = {0};
    Dataset *file = dataset_load(path, "evaluation", err);
    *evaluation = (Evaluation){.dataset = file};
    if (!file)
        return false;
    bind_all(evaluation, &fault);
    if (fault.code)
        return error_set(err, ERROR_INPUT, "%s: %s", path, fault.message);
    return (evaluation->classes >= 2 && evaluation->sites >= 1
            && dataset_length(file, "predicted_class") == evaluation->classes
            && dataset_length(file, "bin") == RELIABILITY_BINS)
           || error_set(err, ERROR_INPUT, "%s: its dimensions are not an evaluation's", path);
}

void evaluation_free(Evaluation *evaluation)
{
    g_clear_pointer(&evaluation->dataset, dataset_free);
}

double evaluation_spectra(const Evaluation *evaluation, int site)
{
    return site < 0 ? total_over(evaluation->sums[SUM_CONFUSION], PLACE(0), 0, 1).sum
                    : total_over(evaluation->site_sums[SUM_CONFUSION], PLACE(site), 1, 2).sum;
}

int evaluation_classes_seen(const Evaluation *evaluation, int site)
{
    int seen = 0;
    for (int c = 0; c < evaluation->classes; c++)
        seen += (site < 0 ? NUMBER(evaluation->sums[SUM_CLASS_PATIENTS], c)
                          : NUMBER(evaluation->site_sums[SUM_CLASS_PATIENTS], site, c))
                > 0;
    return seen;
}
