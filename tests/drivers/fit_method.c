/* Fits one method to a raw matrix, for comparison with an oracle (see tests/e2e/harness.py).
 *
 * Usage: fit_method FOLDER METHOD K ITERATIONS SEED POINTS [OPTION=NUMBER]...
 * FOLDER holds `spectra` and optionally `cases` (doubles), `labels` and `clusters` (ints). Each
 * part of the model, the `diagnostics` and the `features` go to FOLDER/NAME.ROWS.out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/libraries.h"
#include "methods/method.h"

static void *read_file(const char *folder, const char *name, gsize *size)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *bytes = NULL;
    *size = 0;
    return g_file_get_contents(path, &bytes, size, NULL) ? bytes : NULL;
}

static void write_matrix(const char *folder, const char *name, View values)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%td.out", folder, name, values.rows);
    FILE *file = fopen(path, "wb");
    g_assert(file);
    for (ptrdiff_t j = 0; j < values.cols; j++)
        fwrite(view_column(values, j), sizeof(double), values.rows, file);
    fclose(file);
}

static int integer(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static double option_value(char **arguments, const char *name, double fallback)
{
    size_t length = strlen(name);
    for (; *arguments; arguments++)
        if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=')
            return strtod(*arguments + length + 1, NULL);
    return fallback;
}

static bool fit_and_project(char **argv, Error *err)
{
    const char *folder = argv[1];
    const Method *method = method_find(argv[2], err);
    if (!method)
        return false;
    int k = integer(argv[3]), iterations = integer(argv[4]);
    ptrdiff_t d = integer(argv[6]), column_bytes = d * (ptrdiff_t)sizeof(double);
    gsize spectra_size = 0, cases_size = 0, size = 0;
    g_autofree double *spectra = read_file(folder, "spectra", &spectra_size);
    g_autofree double *others = read_file(folder, "cases", &cases_size);
    g_autofree int *labels = read_file(folder, "labels", &size);
    g_autofree int *clusters = read_file(folder, "clusters", &size);
    double options[METHOD_MAX_OPTIONS] = {0};
    for (int i = 0; method->options[i].name; i++)
        options[i] = option_value(argv + 7, method->options[i].name, method->options[i].fallback);

    Rng rng = rng_named(integer(argv[5]), "fit");
    Training train = {.spectra = {spectra, d, (ptrdiff_t)spectra_size / column_bytes, d},
                      .lent = true,
                      .labels = labels,
                      .options = options,
                      .iterations = iterations ? iterations : method->iterations,
                      .precision = option_value(argv + 7, "single", 0) != 0 ? PRECISION_SINGLE
                                                                            : PRECISION_DOUBLE,
                      .clusters = clusters};
    for (ptrdiff_t j = 0; labels && j < train.spectra.cols; j++)
        train.class_count = MAX(train.class_count, labels[j] + 1);

    g_auto(Fit) fit = {0};
    g_auto(Matrix) features = {0};
    Cases cases = {.spectra = others ? (View){others, d, (ptrdiff_t)cases_size / column_bytes, d}
                                     : train.spectra};
    gint64 start = g_get_monotonic_time();
    if (!method_fit(method, &train, &(FitOrder){k, &rng, &fit}, 1, err))
        return false;
    gint64 fitted = g_get_monotonic_time();
    fit.non_negative = option_value(argv + 7, "non-negative", 0) != 0;
    if (!method->transform(&fit, &cases, k, &features, err))
        return false;
    printf("%g %g\n", 1e-6 * (double)(fitted - start),
           1e-6 * (double)(g_get_monotonic_time() - fitted));

    for (guint p = 0; p < fit.parts->len; p++) {
        const FitPart *part = &g_array_index(fit.parts, FitPart, p);
        write_matrix(folder, part->name, view_of(&part->values));
    }
    write_matrix(folder, "diagnostics", view_of(&fit.diagnostics));
    write_matrix(folder, "features", view_of(&features));
    return true;
}

int main(int argc, char **argv)
{
    Error err = {0};
    g_assert(argc >= 7);
    G_GNUC_UNUSED g_auto(LibraryUse) use = libraries_enter();
    if (fit_and_project(argv, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
