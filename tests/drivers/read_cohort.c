/* Reads and checks a cohort three times, and prints the shortest seconds, the spectra, the points
 * and the sum of the intensities.
 *
 * Usage: read_cohort PATH */
#include <math.h>
#include <stdio.h>

#include "import/read.h"

int main(int argc, char **argv)
{
    Error err = {0};
    g_autoptr(Settings) settings = settings_new();
    g_autoptr(Cohort) cohort = NULL;
    double seconds = INFINITY, sum = 0;
    bool ok = argc == 2 && settings_set(settings, "spectra", argv[1], &err);
    for (int repeat = 0; ok && repeat < 3; repeat++) {
        cohort_free(cohort);
        gint64 start = g_get_monotonic_time();
        cohort = cohort_read(settings, NULL, &err);
        seconds = fmin(seconds, 1e-6 * (double)(g_get_monotonic_time() - start));
        ok = cohort != NULL;
    }
    if (!ok) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    for (int j = 0; j < cohort_size(cohort); j++)
        for (ptrdiff_t i = 0; i < cohort->intensity.rows; i++)
            sum += view_column(cohort->intensity, j)[i];
    printf("%g %d %td %.17g\n", seconds, cohort_size(cohort), cohort->intensity.rows, sum);
    return 0;
}
