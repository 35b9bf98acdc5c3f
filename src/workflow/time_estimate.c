#include "workflow/time_estimate.h"

#include <time.h>

#include "workflow/shared_passes.h"

enum { MOST_PROBES = 8, LEAST_PROBES = 3, FIRST_ITERATIONS = 16, GROWTH = 4 };
/* Shared by all variants; and when even a shortened fit is given up. */
static const double BUDGET_SECONDS = 2, PATIENCE_SECONDS = 10;

/* Processor time, since login nodes are busy. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool is_past(void *deadline)
{
    return now() > *(const double *)deadline;
}

typedef struct {
    const Study *study;
    double allowance; /* seconds for one probe */
    Calibration *total;
} Bench;

static bool time_fit(const Bench *bench, ptrdiff_t task, int iterations, double *seconds,
                     Error *err)
{
    g_autoptr(GByteArray) outcome = g_byte_array_new();
    double start = now(), deadline = start + PATIENCE_SECONDS;
    Monitor monitor = {.stop = is_past, .user = &deadline};
    bool ok = study_task_run(bench->study, task, iterations, NULL, &monitor, outcome, err);
    *seconds = now() - start;
    bench->total->at_least |= !ok;
    return ok || err->code == ERROR_STOPPED;
}

/* Lengthens the fit while the allowance lasts, then extends the line through the last two timings,
 * which sets the start-up apart from the iterations. */
static bool probe(const Bench *bench, ptrdiff_t task, double *seconds, Error *err)
{
    TaskInfo info = study_task_info(bench->study, task);
    if (info.iterations <= FIRST_ITERATIONS || info.cost < bench->allowance / GROWTH)
        return time_fit(bench, task, 0, seconds, err);
    int shorter = 0, longer = FIRST_ITERATIONS;
    double before = 0, after = 0;
    if (!time_fit(bench, task, longer, &after, err))
        return false;
    /* Until the iterations stand clear of the start-up, the slope is mostly noise. */
    while (longer < info.iterations && after < PATIENCE_SECONDS
           && (shorter == 0 || after < bench->allowance / 2 || after < 1.5 * before)) {
        shorter = longer;
        before = after;
        longer = longer * GROWTH < info.iterations / 2 ? longer * GROWTH : info.iterations;
        if (!time_fit(bench, task, longer, &after, err))
            return false;
    }
    *seconds = after + fmax(after - before, 0) / (longer - shorter) * (info.iterations - longer);
    return true;
}

typedef struct {
    ptrdiff_t task;
    double cost;
} Member;

static int cheapest_first(gconstpointer left, gconstpointer right)
{
    const Member *a = left, *b = right;
    return (a->cost > b->cost) - (a->cost < b->cost);
}

/* One array of Member per variant. */
static GPtrArray *group_by_variant(const Study *study)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (ptrdiff_t task = 0; task < study_task_count(study); task++) {
        TaskInfo info = study_task_info(study, task);
        while ((int)groups->len <= info.variant)
            g_ptr_array_add(groups, g_array_new(FALSE, FALSE, sizeof(Member)));
        g_array_append_vals(groups->pdata[info.variant], &(Member){task, fmax(info.cost, 1e-9)}, 1);
    }
    return groups;
}

static const Member *member_at_cost(const GArray *members, double cost)
{
    const Member *member = &g_array_index(members, Member, 0), *last = member + members->len - 1;
    for (; member < last && cost > member->cost; member++)
        cost -= member->cost;
    return member;
}

/* Each probe stands for an equal slice of the variant's rough cost, so the tasks that matter most
 * are timed most, and an error in the rough cost's shape averages out. */
static bool calibrate_variant(Bench *bench, GArray *members, double longest, double budget,
                              Error *err)
{
    g_array_sort(members, cheapest_first);
    double cost = 0, ratio = 0, seconds = 0;
    for (guint i = 0; i < members->len; i++)
        cost += g_array_index(members, Member, i).cost;
    double dearest = g_array_index(members, Member, members->len - 1).cost;
    int probes = (int)fmin(members->len, CLAMP(budget / dearest, LEAST_PROBES, MOST_PROBES));
    bench->allowance = budget / probes;
    for (int i = 0; i < probes; i++) {
        const Member *member = member_at_cost(members, cost * (i + 0.5) / probes);
        /* The first call pays for what later tasks share, such as the Gram matrix. */
        if (i == 0 && !time_fit(bench, member->task, 1, &seconds, err))
            return false;
        if (!probe(bench, member->task, &seconds, err))
            return false;
        ratio += seconds / member->cost / probes;
    }
    bench->total->seconds += ratio * cost;
    bench->total->longest = fmax(bench->total->longest, ratio * longest);
    return true;
}

/* Per variant, the cost of its longest task once those that share passes are joined. */
static double *longest_costs(const Study *study, guint variants, int cores)
{
    ptrdiff_t count = study_task_count(study);
    g_autofree TaskCost *tasks = g_new(TaskCost, count);
    double *longest = g_new0(double, variants);
    for (ptrdiff_t task = 0; task < count; task++) {
        TaskInfo info = study_task_info(study, task);
        tasks[task] = (TaskCost){task, info.cost, info.repeat};
    }
    for (ptrdiff_t t = shared_passes_join(study, tasks, count, cores, NULL) - 1; t >= 0; t--) {
        double *own =
            &longest[study_task_info(study, shared_passes_first(study, tasks[t].id)).variant];
        *own = fmax(*own, tasks[t].cost);
    }
    return longest;
}

bool calibrate(const Study *study, int cores, Calibration *calibration, Error *err)
{
    *calibration = (Calibration){0};
    Bench bench = {.study = study, .total = calibration};
    g_autoptr(GPtrArray) groups = group_by_variant(study);
    g_autofree double *longest = longest_costs(study, groups->len, cores);
    for (guint i = 0; i < groups->len; i++) {
        GArray *members = groups->pdata[i];
        if (members->len
            && !calibrate_variant(&bench, members, longest[i], BUDGET_SECONDS / groups->len, err))
            return false;
    }
    return true;
}
