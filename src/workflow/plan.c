/* What a study is and what it will need, before it runs. */
#include <math.h>

#include "core/text.h"
#include "workflow/inputs.h"
#include "workflow/time_estimate.h"
#include "workflow/workflow.h"

/* The program and its libraries, MPI's among them. */
static const double PROCESS_BYTES = 50e6;

/* The job that the settings ask for, or else this machine. */
typedef struct {
    int nodes, ranks_per_node, threads;
    int cores;
} Allocation;

static Allocation layout_of(const Settings *settings)
{
    int nodes = MAX(settings->nodes, 1), ranks = MAX(settings->ntasks, nodes);
    int threads = settings->threads         ? settings->threads
                  : settings->cpus_per_task ? settings->cpus_per_task
                  : settings->ntasks        ? 1
                                            : team_threads(NULL, 0);
    return (Allocation){nodes, (ranks + nodes - 1) / nodes, threads,
                        (int)MIN((gint64)ranks * threads, G_MAXINT)};
}

/* About two significant digits, and never an exponent. */
static void append_rough(GString *text, double value, const char *unit)
{
    int decimals = value > 0 ? (int)CLAMP(1 - floor(log10(value)), 0, 9) : 0;
    g_autofree char *format = g_strdup_printf("%%.%df", decimals);
    g_string_append_printf(text, "%s %s", text_digits(format, value).text, unit);
}

static void append_duration(GString *text, double seconds)
{
    if (seconds < 120)
        append_rough(text, seconds, "s");
    else if (seconds < 7200)
        append_rough(text, seconds / 60, "min");
    else
        append_rough(text, seconds / 3600, "h");
}

static void append_bytes(GString *text, double bytes)
{
    append_rough(text, bytes / (bytes < 1e9 ? 1e6 : 1e9), bytes < 1e9 ? "MB" : "GB");
}

static void append_time(GString *text, Calibration measured, Allocation layout)
{
    const char *hedge = measured.at_least ? "at least " : "about ";
    g_string_append_printf(text, "\nWork:    %s", hedge);
    append_rough(text, measured.seconds / 3600, "core-hours (");
    append_duration(text, measured.seconds);
    g_string_append(text, " on one core like this machine's)\nTime:    ");
    g_string_append(text, hedge);
    append_duration(text, fmax(measured.seconds / layout.cores, measured.longest));
    g_string_append_printf(text, " on %d core%s; the longest task takes ", layout.cores,
                           text_plural(layout.cores));
    append_duration(text, measured.longest);
    g_string_append_c(text, '\n');
}

static void append_memory(GString *text, StudyMemory memory, Allocation layout)
{
    double per_rank = PROCESS_BYTES + memory.process + layout.threads * memory.thread;
    double node =
        memory.cohort + layout.ranks_per_node * per_rank
        + MIN(memory.whole_fits, layout.ranks_per_node * layout.threads) * memory.whole_fit;
    /* While it prepares and shares the cohort, the master holds it twice. */
    double master = fmax(node + memory.results, 2 * memory.cohort + PROCESS_BYTES);
    g_string_append(text, "Memory:  about ");
    append_bytes(text, master);
    g_string_append_printf(text, " per node, with %d rank%s of %d thread%s; ",
                           layout.ranks_per_node, text_plural(layout.ranks_per_node),
                           layout.threads, text_plural(layout.threads));
    append_bytes(text, memory.thread);
    g_string_append(text, " for each further thread\n");
}

char *plan_study(const Settings *settings, const Cohort *cohort, const Monitor *monitor, Error *err)
{
    g_auto(Inputs) inputs = {0};
    if (!inputs_open(NULL, settings, cohort, monitor, &inputs, err))
        return NULL;
    g_autoptr(Study) study = study_new(settings, inputs.shared.cohort, monitor, err);
    Calibration measured;
    if (!study || !calibrate(study, layout_of(settings).cores, &measured, err))
        return NULL;
    g_autofree char *description = study_describe(study);
    GString *text = g_string_new(description);
    append_time(text, measured, layout_of(settings));
    append_memory(text, study_memory(study), layout_of(settings));
    return g_string_free(text, FALSE);
}
