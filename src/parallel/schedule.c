/* The master's loop: deal, collect, sleep. Its own pool computes like any worker's. */
#include "parallel/schedule.h"

#include "parallel/dealer.h"
#include "parallel/pool.h"

enum { TICK_US = 50000 };

typedef struct {
    Team *team;
    const Schedule *schedule;
    const Monitor *monitor;
    Pool *pool;
    Messages *messages;
    Dealer *dealer;
    TaskRef *refs;
    ptrdiff_t tasks_left;         /* with the later ones */
    double cost_left, whole_cost; /* likewise */
    gint64 last_tick, last_results;
    bool ok, can_collect;
    Error *err;
} Master;

/* The first cause stands, except that a real failure outranks a request to stop. */
static void fail(Master *master, const Error *cause)
{
    if (master->ok || (master->err->code == ERROR_STOPPED && cause->code != ERROR_STOPPED))
        *master->err = *cause;
    master->ok = false;
    pool_halt(master->pool);
    messages_halt(master->messages);
}

static void deal(Master *master)
{
    for (Batch batch; master->ok && dealer_next(master->dealer, &batch);) {
        const TaskRef *refs = master->refs + batch.first;
        if (batch.rank == 0)
            pool_give(master->pool, refs, (int)batch.count);
        else
            messages_give(master->messages, batch.rank, refs, (int)batch.count);
    }
}

static int tasks_in(const Schedule *schedule, ptrdiff_t id)
{
    return schedule->tasks_in ? schedule->tasks_in(schedule->user, id) : 1;
}

static void collect(Master *master, ResultHeader header, const char *bytes)
{
    const Schedule *schedule = master->schedule;
    Error cause;
    if (header.status != SPECTRIAL_OK) {
        error_record(&cause, header.status, "%.*s", (int)header.size, bytes);
        fail(master, &cause);
    } else if (master->can_collect) {
        master->can_collect = schedule->collect(schedule->user, master->refs[header.place].id,
                                                bytes, header.size, &cause);
        if (!master->can_collect) {
            fail(master, &cause);
            return;
        }
        master->tasks_left -= tasks_in(schedule, master->refs[header.place].id);
        master->cost_left -= master->dealer->tasks[header.place].cost;
    }
}

/* Frees the results; false if there are none. */
static bool collect_results(Master *master, int rank, GByteArray *results)
{
    if (!results)
        return false;
    ResultHeader header;
    for (size_t at = 0; at < results->len; at += sizeof header + header.size) {
        memcpy(&header, results->data + at, sizeof header);
        collect(master, header, (const char *)results->data + at + sizeof header);
        if (header.closes)
            dealer_take_back(master->dealer,
                             (Batch){rank, header.place + 1 - header.closes, header.closes});
    }
    g_byte_array_unref(results);
    return true;
}

static void tell_progress(const Master *master)
{
    const Schedule *schedule = master->schedule;
    const Monitor *monitor = master->monitor;
    ptrdiff_t left = master->tasks_left;
    ptrdiff_t total = MAX(schedule->whole_count, schedule->count);
    if (monitor && monitor->progress)
        monitor->progress(monitor->user, total - left, total,
                          left ? CLAMP(1 - master->cost_left / master->whole_cost, 0, 1) : 1);
}

/* False once a worker is lost, since its batches will never come back. */
static bool tick(Master *master)
{
    const Schedule *schedule = master->schedule;
    Error cause;
    master->last_tick = g_get_monotonic_time();
    tell_progress(master);
    if ((schedule->tick && !schedule->tick(schedule->user, &cause))
        || !monitor_continue(master->monitor, &cause))
        fail(master, &cause);
    if (messages_check_workers(master->messages, &cause))
        return true;
    fail(master, &cause);
    return false;
}

static void direct(Master *master)
{
    for (deal(master); master->dealer->outstanding > 0; deal(master)) {
        if (g_get_monotonic_time() - master->last_tick >= TICK_US && !tick(master))
            return;
        int rank = 0;
        GByteArray *sent = messages_take(master->messages, &rank);
        bool from_worker = collect_results(master, rank, sent);
        if (from_worker)
            master->last_results = g_get_monotonic_time();
        if (!collect_results(master, 0, pool_take(master->pool)) && !from_worker)
            pool_wait(master->pool,
                      team_size(master->team) > 1 ? team_pause(master->last_results) : TICK_US);
    }
    Error cause;
    if (!messages_finish(master->messages, &cause))
        fail(master, &cause);
    tell_progress(master);
}

static bool lead(Team *team, const Schedule *schedule, const int *threads, Pool *pool,
                 const Monitor *monitor, Error *err)
{
    g_autoptr(Dealer) dealer =
        dealer_new(schedule->tasks, schedule->count, threads, team_size(team));
    g_autofree TaskRef *refs = g_new0(TaskRef, schedule->count);
    for (ptrdiff_t place = 0; place < schedule->count; place++)
        refs[place] = (TaskRef){dealer->tasks[place].id, place};
    double cost = 0;
    ptrdiff_t left = 0;
    for (ptrdiff_t i = 0; i < schedule->count + schedule->later; i++) {
        cost += schedule->tasks[i].cost;
        left += tasks_in(schedule, schedule->tasks[i].id);
    }
    g_autoptr(Messages) messages = messages_new(team);
    Master master = {.team = team,
                     .schedule = schedule,
                     .monitor = monitor,
                     .pool = pool,
                     .messages = messages,
                     .dealer = dealer,
                     .refs = refs,
                     .tasks_left = left,
                     .cost_left = cost,
                     .whole_cost = MAX(MAX(schedule->whole_cost, cost), G_MINDOUBLE),
                     .last_results = g_get_monotonic_time(),
                     .ok = true,
                     .can_collect = true,
                     .err = err};
    direct(&master);
    return master.ok;
}

bool schedule_run(Team *team, const Schedule *schedule, const Monitor *monitor, Error *err)
{
    g_assert(schedule->threads > 0);
    g_autoptr(Pool) pool = pool_start(schedule, monitor, err);
    if (!team_agree(team, pool != NULL, err))
        return false;
    g_autofree int *threads = team_gather(team, schedule->threads);
    bool ok = true;
    if (team_is_master(team))
        ok = lead(team, schedule, threads, pool, monitor, err);
    else
        messages_serve(team, pool);
    return team_agree(team, ok, err);
}
