/* time_tasks JOB MOST: prints each task's rough cost, processor seconds and repeat. Of the tasks
 * that share a variant and a cost, which differ only in their folds, MOST are run and the others
 * borrow their times in turn. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "parallel/share.h"
#include "study/study.h"

static double run_task(const Study *study, ptrdiff_t task)
{
    Error err;
    g_autoptr(GByteArray) outcome = g_byte_array_new();
    /* What is paid only once must not go into a time that other tasks borrow. */
    bool warm = study_task_run(study, task, 1, NULL, NULL, outcome, &err);
    clock_t start = clock();
    if (!warm || !study_task_run(study, task, 0, NULL, NULL, outcome, &err))
        g_error("%s", err.message);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    Error err;
    g_assert(argc == 3);
    guint most = strtoul(argv[2], NULL, 10);
    g_autoptr(Settings) settings = settings_new();
    bool ok = share_begin(NULL, &err) && settings_load(settings, argv[1], &err);
    g_autoptr(Cohort) cohort = ok ? study_cohort(settings, NULL, NULL, &err) : NULL;
    g_autoptr(Study) study = cohort ? study_new(settings, cohort, NULL, &err) : NULL;
    if (!study)
        g_error("%s", err.message);

    g_autoptr(GHashTable) kinds =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (ptrdiff_t task = 0; task < study_task_count(study); task++) {
        TaskInfo info = study_task_info(study, task);
        g_autofree char *kind =
            g_strdup_printf("%d %d %.2g", info.variant, info.sources, info.cost);
        GArray *times = g_hash_table_lookup(kinds, kind);
        if (!times)
            g_hash_table_insert(kinds, g_steal_pointer(&kind),
                                times = g_array_new(FALSE, FALSE, sizeof(double)));
        double seconds = times->len < most ? run_task(study, task)
                                           : g_array_index(times, double, times->len % most);
        g_array_append_val(times, seconds);
        printf("%g %g %d\n", info.cost, seconds, info.repeat);
    }
    return 0;
}
