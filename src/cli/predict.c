#include <math.h>
#include <stdio.h>

#include "cli/cli.h"
#include "core/cohort.h"
#include "core/matrix.h"
#include "core/text.h"

enum { FLUSH_BYTES = 1 << 16, CASES_NAMED = 10 };

typedef struct {
    const spectrial_model *model;
    const Cohort *cases;
    size_t classes, features, sources;
    spectrial_predictions found;
} PredictionTable;

static void append_text(GString *out, const char *prefix, const char *text)
{
    g_autofree char *field = g_strconcat(prefix, text, NULL), *safe = text_printable(field);
    text_append_csv(out, safe);
}

static void append_numbers(GString *out, const double *all, size_t row, size_t count)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (const double *value = all + row * count; count--; value++) {
        g_string_append_c(out, ',');
        if (!isnan(*value))
            g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.15g", *value));
    }
}

static void append_header(const PredictionTable *sheet, GString *out)
{
    g_string_append(out, sheet->classes ? "id,predicted" : "id");
    for (size_t c = 0; c < sheet->classes; c++) {
        g_string_append_c(out, ',');
        append_text(out, "p_", spectrial_model_class(sheet->model, c));
    }
    for (size_t k = 1; k <= sheet->features; k++)
        g_string_append_printf(out, ",f%zu", k);
    for (size_t k = 1; k <= sheet->sources; k++)
        g_string_append_printf(out, ",proportion%zu", k);
    g_string_append(out, ",novelty,unlike_training");
    g_string_append(out, spectrial_model_harmonises(sheet->model) ? ",harmonised\n" : "\n");
}

static bool is_empty(const PredictionTable *sheet, size_t row)
{
    return isnan(sheet->found.features[row * sheet->features]);
}

static bool is_novel(const PredictionTable *sheet, size_t row)
{
    return sheet->found.novelty[row] > 1;
}

static bool is_unharmonised(const PredictionTable *sheet, size_t row)
{
    return spectrial_model_harmonises(sheet->model) && !sheet->found.harmonised[row];
}

static void append_row(const PredictionTable *sheet, size_t row, GString *out)
{
    const spectrial_predictions *found = &sheet->found;
    append_text(out, "", spectrial_cohort_label(sheet->cases, "id", row));
    g_string_append(out, sheet->classes ? "," : "");
    if (found->predicted[row] >= 0)
        append_text(out, "", spectrial_model_class(sheet->model, found->predicted[row]));
    append_numbers(out, found->posteriors, row, sheet->classes);
    append_numbers(out, found->features, row, sheet->features);
    append_numbers(out, found->proportions, row, sheet->sources);
    append_numbers(out, found->novelty, row, 1);
    g_string_append(out, is_empty(sheet, row) || is_novel(sheet, row) ? ",yes"
                         : isnan(found->novelty[row])                 ? ","
                                                                      : ",no");
    if (spectrial_model_harmonises(sheet->model))
        g_string_append(out, found->harmonised[row] ? ",yes" : ",no");
    g_string_append_c(out, '\n');
}

static void warn_of(const PredictionTable *sheet, bool (*applies)(const PredictionTable *, size_t),
                    const char *what, const Monitor *monitor)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (int row = 0; row < cohort_size(sheet->cases); row++)
        if (applies(sheet, row))
            g_ptr_array_add(ids, (gpointer)spectrial_cohort_label(sheet->cases, "id", row));
    g_autofree char *list = text_list(ids, CASES_NAMED);
    if (ids->len)
        monitor_note(monitor, "%s (%u of %d): %s", what, ids->len, cohort_size(sheet->cases), list);
}

static void print_sheet(const PredictionTable *sheet, const Monitor *monitor)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_header(sheet, out);
    for (int row = 0, rows = cohort_size(sheet->cases); row < rows; row++) {
        append_row(sheet, row, out);
        if (out->len >= FLUSH_BYTES || row + 1 == rows) {
            fwrite(out->str, 1, out->len, stdout);
            g_string_truncate(out, 0);
        }
    }
    fflush(stdout);
    warn_of(sheet, is_empty, "All zero, so not scored", monitor);
    warn_of(sheet, is_novel, "Unlike the training spectra", monitor);
    warn_of(sheet, is_unharmonised,
            "Left uncorrected, as training did not see their centre or batch", monitor);
}

static bool score_cases(const spectrial_model *model, const Cohort *cases, const Monitor *monitor,
                        Error *err)
{
    PredictionTable sheet = {model,
                             cases,
                             spectrial_model_classes(model),
                             spectrial_model_features(model),
                             spectrial_model_sources(model),
                             {0}};
    int n = cohort_size(cases);
    g_autofree int *predicted = g_new(int, n);
    g_autofree bool *harmonised = g_new(bool, n);
    g_auto(Matrix) numbers = {0};
    if (!matrix_alloc(&numbers, n, (ptrdiff_t)(1 + sheet.classes + sheet.sources + sheet.features),
                      err))
        return false;
    sheet.found = (spectrial_predictions){
        .predicted = predicted,
        .harmonised = harmonised,
        .novelty = numbers.data,
        .posteriors = matrix_column(&numbers, 1),
        .proportions = matrix_column(&numbers, (ptrdiff_t)(1 + sheet.classes)),
        .features = matrix_column(&numbers, (ptrdiff_t)(1 + sheet.classes + sheet.sources))};
    if (!spectrial_model_predict(model, cases, &sheet.found, err))
        return false;
    print_sheet(&sheet, monitor);
    return true;
}

static bool predict(const Invocation *call, Error *err)
{
    spectrial_model *model = spectrial_model_load(*call->arguments, err);
    bool ok = model
              && settings_set_list(call->settings, "spectra",
                                   (const char *const *)call->arguments + 1, err);
    g_autoptr(Cohort) cases =
        ok ? spectrial_model_read(model, call->settings, call->monitor, err) : NULL;
    ok = cases && score_cases(model, cases, call->monitor, err);
    spectrial_model_free(model);
    return ok;
}

const Command command_predict = {
    .name = "predict",
    .usage = "model.nc SPECTRA... > scores.csv",
    .summary = "Score new spectra with a model, as CSV on standard output",
    .groups = GROUP_INPUT,
    .min_arguments = 2,
    .max_arguments = -1,
    .run = predict,
};
