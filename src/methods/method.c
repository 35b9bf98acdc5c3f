#include "methods/method.h"

#include <math.h>

#include "core/text.h"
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
    return error_null(err, ERROR_INPUT, "%s", cause);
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

bool method_run(const Method *method, const Training *train, const FitOrder *orders, int count,
                Error *err)
{
    if (method->fit_together)
        return method->fit_together(train, orders, count, err);
    Training own = *train;
    own.rng = orders->rng;
    g_assert(count == 1);
    return method->fit(&own, orders->k, orders->fit, err);
}

static bool prepare(const Method *method, const Training *train, const FitOrder *order, Error *err)
{
    ptrdiff_t d = train->spectra.rows, n = train->spectra.cols;
    if (order->k < 1 || order->k > method_largest_count(method, d, n))
        return error_set(err, ERROR_INPUT, "%s cannot find %d sources in %td spectra of %td points",
                         method->name, order->k, n, d);
    if (!fit_init(order->fit, order->k, err))
        return false;
    for (int i = 0; method->options[i].name; i++)
        order->fit->options[i] = train->options[i];
    return true;
}

bool method_fit(const Method *method, const Training *train, const FitOrder *orders, int count,
                Error *err)
{
    bool prepared = true;
    for (int f = 0; prepared && f < count; f++)
        prepared = prepare(method, train, &orders[f], err);
    bool ok = prepared
              && (train->precision == PRECISION_SINGLE ? fit_in_single : method_run)(
                  method, train, orders, count, err);
    for (int f = 0; ok && f < count; f++)
        ok = fit_is_finite(orders[f].fit, err);
    for (int f = 0; !ok && f < count; f++)
        fit_free(orders[f].fit);
    if (ok || !prepared || err->code == ERROR_STOPPED)
        return ok;
    return error_wrap(err, "%s with %d%s sources", method->name, orders->k,
                      count > 1 ? " or more" : "");
}
