/* schedule_tasks COUNT COST BYTES: schedules tasks that do nothing but return BYTES bytes, under a
 * launcher or not. Prints the seconds, the master's growth in peak memory (kB), and how many tasks
 * each rank computed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "parallel/schedule.h"

typedef struct {
    guint size;
    int rank;
    long *by_rank;
} Work;

/* Every byte is the task's, except the first, which names the rank. */
static bool compute(void *user, ptrdiff_t id, G_GNUC_UNUSED const Monitor *monitor,
                    GByteArray *outcome, G_GNUC_UNUSED Error *err)
{
    const Work *work = user;
    memset(g_byte_array_set_size(outcome, work->size)->data, (guint8)id, work->size);
    outcome->data[0] = (guint8)work->rank;
    return true;
}

static bool collect(void *user, ptrdiff_t id, const void *outcome, size_t size, Error *err)
{
    Work *work = user;
    const guint8 *bytes = outcome;
    work->by_rank[bytes[0]]++;
    return (size == work->size && bytes[1] == (guint8)id && !memcmp(bytes + 1, bytes + 2, size - 2))
           || error_set(err, ERROR_SYSTEM, "task %td arrived changed", id);
}

static long peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    Error err;
    g_assert(argc == 4);
    Team *team = team_join(&err);
    ptrdiff_t count = strtol(argv[1], NULL, 10);
    double cost = strtod(argv[2], NULL);
    g_autofree TaskCost *tasks = g_new(TaskCost, count);
    for (ptrdiff_t i = 0; i < count; i++)
        tasks[i] = (TaskCost){i, cost, 0};
    g_autofree long *by_rank = g_new0(long, team_size(team));
    Work work = {MAX(strtoul(argv[3], NULL, 10), 2), team_rank(team), by_rank};
    Schedule schedule = {.tasks = tasks,
                         .count = count,
                         .threads = team_threads(team, 0),
                         .compute = compute,
                         .collect = collect,
                         .user = &work};

    long memory = peak_memory();
    gint64 start = g_get_monotonic_time();
    bool ok = schedule_run(team, &schedule, NULL, &err);
    if (!ok) {
        fprintf(stderr, "%s\n", err.message);
    } else if (team_is_master(team)) {
        printf("%g %ld", 1e-6 * (double)(g_get_monotonic_time() - start), peak_memory() - memory);
        for (int rank = 0; rank < team_size(team); rank++)
            printf(" %ld", by_rank[rank]);
    }
    team_leave(team);
    return !ok;
}
