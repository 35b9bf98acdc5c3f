/* An id is the first task, plus the number of the study's tasks for each companion. An outcome is
 * the sizes of the tasks' outcomes, and then those. */
#include "workflow/shared_passes.h"

#include <string.h>

#include "pipeline/pipeline.h"

/* A stop loses the work of joined tasks, so they are no longer than this many rough seconds. */
static const double MOST_JOINED_COST = 300;

typedef struct {
    int count;
    ptrdiff_t tasks[MOST_SHARING];
} Sharing;

ptrdiff_t shared_passes_first(const Study *study, ptrdiff_t id)
{
    return id % study_task_count(study);
}

int shared_passes_size(const Study *study, ptrdiff_t id)
{
    return 1 + (int)(id / study_task_count(study));
}

static Sharing sharing_of(const Study *study, ptrdiff_t id)
{
    Sharing sharing = {shared_passes_size(study, id), {shared_passes_first(study, id)}};
    for (int t = 1; t < sharing.count; t++)
        sharing.tasks[t] = study_task_companion(study, sharing.tasks[t - 1]);
    return sharing;
}

static int in_order_of_rounds(const void *left, const void *right)
{
    const TaskCost *a = left, *b = right;
    return a->round != b->round ? a->round - b->round : (a->id > b->id) - (a->id < b->id);
}

/* Joined tasks are long, so the last ones stay apart: enough to keep every core busy meanwhile. */
ptrdiff_t shared_passes_join(const Study *study, TaskCost *tasks, ptrdiff_t count, int cores,
                             const Monitor *monitor)
{
    g_autofree double *waiting = g_new0(double, study_task_count(study)); /* costs */
    double left = 0;
    ptrdiff_t kept = 0, sharing = 0;
    qsort(tasks, count, sizeof *tasks, in_order_of_rounds);
    for (ptrdiff_t t = 0; t < count; t++)
        left += waiting[tasks[t].id] = tasks[t].cost;
    for (ptrdiff_t t = 0; t < count; t++) {
        TaskCost joined = tasks[t];
        if (waiting[joined.id] < 0)
            continue;
        for (ptrdiff_t next = study_task_companion(study, joined.id);
             next >= 0 && waiting[next] > 0 && shared_passes_size(study, joined.id) < MOST_SHARING
             && joined.cost + waiting[next] <= MOST_JOINED_COST
             && left >= (cores + 1) * (joined.cost + waiting[next]);
             next = study_task_companion(study, next)) {
            joined.id += study_task_count(study);
            joined.cost += waiting[next];
            waiting[next] = -1;
        }
        left -= joined.cost;
        sharing += joined.id == tasks[t].id ? 0 : shared_passes_size(study, joined.id);
        tasks[kept++] = joined;
    }
    if (sharing)
        monitor_note(monitor, "%td fits share their passes over the spectra with others", sharing);
    return kept;
}

bool shared_passes_compute(const Study *study, ptrdiff_t id, const Monitor *monitor,
                           GByteArray *outcome, Error *err)
{
    Sharing sharing = sharing_of(study, id);
    Fit fits[MOST_SHARING] = {0};
    guint32 sizes[MOST_SHARING] = {0};
    /* If one fit breaks down, each is made again alone, and only its own task says so. */
    bool ok = sharing.count == 1
              || study_tasks_fit(study, sharing.tasks, sharing.count, monitor, fits, err)
              || error_is_failed_fit(err);
    g_byte_array_set_size(outcome, sizeof sizes);
    for (int t = 0; t < sharing.count; t++) {
        guint before = outcome->len;
        ok = ok && study_task_run(study, sharing.tasks[t], 0, &fits[t], monitor, outcome, err);
        sizes[t] = outcome->len - before;
        fit_free(&fits[t]);
    }
    memcpy(outcome->data, sizes, sizeof sizes);
    return ok;
}

bool shared_passes_record(Resume *resume, ptrdiff_t id, const void *outcome, Error *err)
{
    Sharing sharing = sharing_of(resume->work.study, id);
    guint32 sizes[MOST_SHARING];
    const char *part = (const char *)outcome + sizeof sizes;
    memcpy(sizes, outcome, sizeof sizes);
    for (int t = 0; t < sharing.count; part += sizes[t++])
        if (!resume_record(resume, sharing.tasks[t], part, sizes[t], err))
            return false;
    return true;
}
