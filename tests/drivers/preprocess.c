/* Runs one preprocessing step on a raw matrix, for comparison with an oracle.
 *
 * Usage: preprocess FOLDER spectra|median|harmonise POINTS [SETTING VALUE]...
 * FOLDER holds `spectra` (doubles) and, to harmonise, `sites` (ints). The result goes to
 * FOLDER/result, and the seconds of the quickest of three runs to standard output. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/filters.h"
#include "tests/unit/support/stepping.h"

static bool take_medians(Cohort *cohort, int window, Error *err)
{
    View scans = cohort->intensity;
    g_auto(Matrix) medians = {0}, work = {0};
    if (!matrix_alloc(&work, MATRIX_ALIGN, window, err)
        || !matrix_alloc(&medians, scans.rows, scans.cols / window, err))
        return false;
    for (ptrdiff_t j = 0; j < medians.cols; j++) {
        View few = view_columns(scans, j * window, window);
        DISPATCH(median_of_columns)(few, matrix_column(&medians, j), &work);
    }
    cohort_take_intensity(cohort, &medians);
    return true;
}

static bool harmonise(Cohort *cohort, const char *folder, const Settings *settings, Error *err)
{
    g_autofree char *path = g_build_filename(folder, "sites", NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_assert(file);
    const int *sites = (const void *)g_mapped_file_get_contents(file);
    int site_count = 0;
    for (int j = 0; j < cohort_size(cohort); j++)
        site_count = MAX(site_count, sites[j] + 1);
    g_auto(Fit) fit = {0};
    return step_run(&step_harmonise, settings,
                    &(Training){cohort->intensity, .sites = sites, .site_count = site_count}, sites,
                    &cohort->storage, &fit, err);
}

static bool run_step(char **argv, const Settings *settings, Cohort *cohort, Error *err)
{
    if (strcmp(argv[2], "median") == 0)
        return take_medians(cohort, settings->scan_window, err);
    if (strcmp(argv[2], "harmonise") == 0)
        return harmonise(cohort, argv[1], settings, err);
    return preprocess_cohort(cohort, settings, err);
}

static bool run(char **argv, Error *err)
{
    g_autoptr(Settings) settings = settings_new();
    if (!settings_set(settings, "recipes", "none", err))
        return false;
    for (char **word = argv + 4; word[0] && word[1]; word += 2)
        if (!settings_set(settings, word[0], word[1], err))
            return false;
    g_autofree char *input = g_build_filename(argv[1], "spectra", NULL);
    g_autofree char *output = g_build_filename(argv[1], "result", NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(input, FALSE, NULL);
    g_assert(file);
    ptrdiff_t points = strtol(argv[3], NULL, 10);
    ptrdiff_t values = (ptrdiff_t)(g_mapped_file_get_length(file) / sizeof(double));
    View given = {(const void *)g_mapped_file_get_contents(file), points, values / points, points};

    g_autoptr(Cohort) cohort = cohort_new();
    double seconds = INFINITY;
    for (int repeat = 0; repeat < 3; repeat++) {
        g_auto(Matrix) copy = {0};
        if (!matrix_copy(given, &copy, err))
            return false;
        cohort_take_intensity(cohort, &copy);
        cohort_set_axis(cohort, NULL);
        gint64 start = g_get_monotonic_time();
        if (!run_step(argv, settings, cohort, err))
            return false;
        seconds = fmin(seconds, 1e-6 * (double)(g_get_monotonic_time() - start));
    }
    printf("%g\n", seconds);
    gssize size = (gssize)sizeof(double) * points * cohort_size(cohort);
    return g_file_set_contents_full(output, (const char *)cohort->intensity.data, size,
                                    G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

int main(int argc, char **argv)
{
    Error err = {0};
    g_assert(argc >= 4);
    if (run(argv, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
