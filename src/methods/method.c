#include "methods/method.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "kernels/cross.h"
#include "methods/single.h"

const Method *const methods[] = {
#define METHOD(id) &method_##id,
#include "methods/methods.def"
#undef METHOD
    NULL};

const Method *method_find(const char *name, Error *err)
{
    const char *names[G_N_ELEMENTS(methods)] = {0};
    for (int i = 0; methods[i]; i++) {
        if (text_same_name(name, methods[i]->name))
            return methods[i];
        names[i] = methods[i]->name;
    }
    g_autofree char *cause = text_unknown("method", name, names);
    error_record(err, ERROR_INPUT, "%s", cause);
    return NULL;
}

static bool fit_is_finite(const Fit *fit, Error *err)
{
    for (guint p = 0; p < fit->parts->len; p++) {
        const FitPart *part = &g_array_index(fit->parts, FitPart, p);
        for (ptrdiff_t j = 0; !part->borrowed && j < part->values.cols; j++) {
            const double *column = matrix_column(&part->values, j);
            bool finite = true;
            for (ptrdiff_t i = 0; i < part->values.rows; i++)
                finite &= isfinite(column[i]) != 0;
            if (!finite)
                return error_set(err, ERROR_NUMERIC, "its %s is not finite", part->name);
        }
    }
    return true;
}

bool method_fit(const Method *method, const Training *train, int k, Fit *fit, Error *err)
{
    ptrdiff_t d = train->spectra.rows, n = train->spectra.cols;
    if (k < 1 || k > (method->traits & COUNTS_PEAKS ? d : MIN(d, n)))
        return error_set(err, ERROR_INPUT, "%s cannot find %d sources in %td spectra of %td points",
                         method->name, k, n, d);
    if (!fit_init(fit, k, err))
        return false;
    for (int i = 0; method->options[i].name; i++)
        fit->options[i] = train->options[i];
    bool fitted = train->precision == PRECISION_SINGLE ? fit_in_single(method, train, k, fit, err)
                                                       : method->fit(train, k, fit, err);
    if (fitted && fit_is_finite(fit, err))
        return true;
    fit_free(fit);
    return err->code != ERROR_STOPPED && error_wrap(err, "%s with %d sources", method->name, k);
}

bool training_gram(const Training *train, Matrix *storage, View *gram, Error *err)
{
    if (!train->gram.data
        && !cross(train->spectra, train->spectra, NULL, train->monitor, storage, err))
        return false;
    *gram = train->gram.data ? train->gram : view_of(storage);
    return true;
}

static void part_clear(gpointer item)
{
    FitPart *part = item;
    g_free(part->name);
    if (!part->borrowed)
        matrix_free(&part->values);
}

bool fit_init(Fit *fit, int components, Error *err)
{
    *fit = (Fit){.components = components};
    if (!matrix_alloc(&fit->diagnostics, DIAGNOSTIC_COUNT, components, err))
        return false;
    for (Diagnostic which = 0; which < DIAGNOSTIC_COUNT; which++)
        fit_diagnose(fit, 0, which, NAN);
    fit->parts = g_array_new(FALSE, FALSE, sizeof(FitPart));
    g_array_set_clear_func(fit->parts, part_clear);
    return true;
}

void fit_put(Fit *fit, const char *name, Matrix *values)
{
    assert(!fit_part(fit, name).data);
    FitPart part = {g_strdup(name), matrix_steal(values), false};
    g_array_append_val(fit->parts, part);
}

bool fit_put_spectra(Fit *fit, const char *name, View spectra, bool lent, Error *err)
{
    Matrix values = {(double *)spectra.data, spectra.rows, spectra.cols, spectra.stride};
    if (!lent && !matrix_copy(spectra, &values, err))
        return false;
    fit_put(fit, name, &values);
    g_array_index(fit->parts, FitPart, fit->parts->len - 1).borrowed = lent;
    return true;
}

View fit_part(const Fit *fit, const char *name)
{
    for (guint p = 0; p < fit->parts->len; p++) {
        const FitPart *part = &g_array_index(fit->parts, FitPart, p);
        if (strcmp(part->name, name) == 0)
            return view_of(&part->values);
    }
    return (View){0};
}

void fit_diagnose(Fit *fit, int k, Diagnostic which, double value)
{
    for (int j = k ? k - 1 : 0; j < (k ? k : fit->components); j++)
        matrix_column(&fit->diagnostics, j)[which] = value;
}

void fit_free(Fit *fit)
{
    g_clear_pointer(&fit->parts, g_array_unref);
    matrix_free(&fit->diagnostics);
    *fit = (Fit){0};
}
