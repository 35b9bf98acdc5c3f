/* Fits methods on every rank of a team, for comparison with one process.
 *
 * Usage: fit_distributed auto|serial|distributed JOB...
 * A JOB is FILE,METHOD,K,POINTS,SAMPLES[,RANK,POLLS]. FILE holds spectra as doubles: the first
 * SAMPLES are fitted, and all are projected. RANK asks to stop after POLLS polls of its monitor.
 * Each rank writes FILE.METHOD.RANK: the diagnostics, then the features. It prints a line per job,
 * "RANK METHOD distributed|alone done|stopped SECONDS PEAK_KILOBYTES". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/libraries.h"
#include "methods/method.h"
#include "parallel/scalapack.h"

enum { FILE_NAME, METHOD_NAME, SOURCES, POINTS, SAMPLES, STOPPING_RANK, POLLS };

static int integer(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* getrusage would include the peak of the process that started this one. */
static long peak_kilobytes(void)
{
    g_autofree char *status = NULL;
    const char *line = g_file_get_contents("/proc/self/status", &status, NULL, NULL)
                           ? strstr(status, "VmHWM:")
                           : NULL;
    return line ? strtol(line + strlen("VmHWM:"), NULL, 10) : 0;
}

static bool countdown(void *polls)
{
    return --*(int *)polls < 0;
}

static void save(char **job, int rank, const Fit *fit, const Matrix *features)
{
    g_autofree char *path = g_strdup_printf("%s.%s.%d", job[FILE_NAME], job[METHOD_NAME], rank);
    FILE *file = fopen(path, "wb");
    g_assert(file);
    fwrite(matrix_column(&fit->diagnostics, fit->components - 1), sizeof(double), DIAGNOSTIC_COUNT,
           file);
    fwrite(features->data, sizeof(double), features->rows * features->cols, file);
    fclose(file);
}

static bool run_job(Team *team, const Settings *settings, char **job, Error *err)
{
    const Method *method = method_find(job[METHOD_NAME], err);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    if (!method || !g_file_get_contents(job[FILE_NAME], &bytes, &size, NULL))
        return false;
    int d = integer(job[POINTS]), k = integer(job[SOURCES]), rank = team_rank(team);
    Cases cases = {.spectra = {(void *)bytes, d, (ptrdiff_t)(size / sizeof(double)) / d, d}};
    double options[METHOD_MAX_OPTIONS] = {0};
    for (int i = 0; method->options[i].name; i++)
        options[i] = method->options[i].fallback;
    bool stops = job[STOPPING_RANK] && integer(job[STOPPING_RANK]) == rank;
    Monitor monitor = {.stop = countdown, .user = &(int){stops ? integer(job[POLLS]) : G_MAXINT}};

    g_autoptr(Distribution) distribution = scalapack_open(team, settings, integer(job[SAMPLES]));
    Training train = {.spectra = view_columns(cases.spectra, 0, integer(job[SAMPLES])),
                      .lent = true,
                      .options = options,
                      .distribution = distribution,
                      .monitor = &monitor};
    g_auto(Fit) fit = {0};
    g_auto(Matrix) features = {0};
    gint64 start = g_get_monotonic_time();
    bool done = method_fit(method, &train, &(FitOrder){k, NULL, &fit}, 1, err)
                && method->transform(&fit, &cases, k, &features, err);
    if (!done && err->code != ERROR_STOPPED)
        return false;
    printf("%d %s %s %s %g %ld\n", rank, method->name, distribution ? "distributed" : "alone",
           done ? "done" : "stopped", 1e-6 * (double)(g_get_monotonic_time() - start),
           peak_kilobytes());
    fflush(stdout);
    if (done)
        save(job, rank, &fit, &features);
    return true;
}

int main(int argc, char **argv)
{
    Error err = {0};
    g_assert(argc >= 3);
    G_GNUC_UNUSED g_auto(LibraryUse) use = libraries_enter();
    Settings settings = {.eigensolver = g_str_equal(argv[1], "auto")     ? EIGENSOLVER_AUTO
                                        : g_str_equal(argv[1], "serial") ? EIGENSOLVER_SERIAL
                                                                         : EIGENSOLVER_DISTRIBUTED};
    Team *team = team_join(&err);
    bool ok = team;
    for (int i = 2; ok && i < argc; i++) {
        g_auto(GStrv) job = g_strsplit(argv[i], ",", -1);
        ok = run_job(team, &settings, job, &err);
    }
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    team_leave(team);
    return !ok;
}
