#include "stage/stage.h"

#include <math.h>
#include <string.h>

#include "kernels/cross.h"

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
    fit->components = components;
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

bool fit_put_number(Fit *fit, const char *name, double value, Error *err)
{
    return fit_put_spectra(fit, name, (View){&value, 1, 1, 1}, false, err);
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
    for (guint p = 0; fit->parts && p < fit->parts->len; p++) {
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
