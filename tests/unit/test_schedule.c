#include "support/unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "core/cores.h"
#include "parallel/dealer.h"

enum { TASKS = 3000, NEVER = -1 };

typedef struct {
    ptrdiff_t fails, endless_from, refused; /* task ids */
    atomic_int computed, endless;
    int collected[TASKS], collected_count;
    size_t told_done, told_total;
    double told_share;
    pthread_t caller;
} Fixture;

static bool compute(void *user, ptrdiff_t id, const Monitor *monitor, GByteArray *outcome,
                    Error *err)
{
    Fixture *fixture = user;
    if (id == fixture->fails)
        return error_set(err, ERROR_SYSTEM, "task %td failed", id);
    if (fixture->endless_from != NEVER && id >= fixture->endless_from) {
        fixture->endless++;
        while (monitor_continue(monitor, err))
            g_usleep(100);
        return false;
    }
    for (ptrdiff_t i = 0; i < id % 5; i++)
        g_byte_array_append(outcome, (const guint8 *)&id, sizeof id);
    fixture->computed++;
    return true;
}

static bool collect(void *user, ptrdiff_t id, const void *outcome, size_t size, Error *err)
{
    Fixture *fixture = user;
    assert_true(pthread_equal(pthread_self(), fixture->caller));
    assert_int_equal(size, id % 5 * sizeof id);
    for (size_t at = 0; at < size; at += sizeof id)
        assert_memory_equal((const char *)outcome + at, &id, sizeof id);
    fixture->collected[id]++;
    fixture->collected_count++;
    return id != fixture->refused || error_set(err, ERROR_SYSTEM, "no room");
}

static bool stop_once_stuck(void *user)
{
    return ((Fixture *)user)->endless > 0;
}

static void progress(void *user, size_t done, size_t total, double share)
{
    Fixture *fixture = user;
    assert_true(done >= fixture->told_done && share >= fixture->told_share - 1e-9);
    fixture->told_done = done;
    fixture->told_total = total;
    fixture->told_share = share;
}

/* Costs fall with the id, from tasks that travel alone to those that are batched. */
static bool run(Fixture *fixture, int count, int threads, Error *err)
{
    g_autofree TaskCost *tasks = g_new(TaskCost, count);
    for (int i = 0; i < count; i++)
        tasks[i] = (TaskCost){i, 1.0 / (i + 1), 0};
    fixture->caller = pthread_self();
    Schedule schedule = {.tasks = tasks,
                         .count = count,
                         .threads = threads,
                         .whole_count = count + 7,
                         .compute = compute,
                         .collect = collect,
                         .user = fixture};
    Monitor monitor = {.progress = progress, .stop = stop_once_stuck, .user = fixture};
    return schedule_run(NULL, &schedule, &monitor, err);
}

UNIT_TEST(every_outcome_reaches_the_calling_thread_once)
{
    const int counts[] = {0, 1, 3, TASKS};
    for (int threads = 1; threads <= 8; threads *= 2)
        for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
            Fixture fixture = {.fails = NEVER, .endless_from = NEVER, .refused = NEVER};
            Error err;
            assert_ok(run(&fixture, counts[c], threads, &err));
            for (int i = 0; i < TASKS; i++)
                assert_int_equal(fixture.collected[i], i < counts[c]);
            assert_int_equal(fixture.told_done, 7 + counts[c]);
            assert_int_equal(fixture.told_total, 7 + counts[c]);
            assert_true(fixture.told_share == 1);
        }
}

UNIT_TEST(a_stop_ends_running_tasks_and_keeps_finished_ones)
{
    Fixture fixture = {.fails = NEVER, .endless_from = 1000, .refused = NEVER};
    Error err;
    assert_false(run(&fixture, TASKS, 4, &err));
    assert_int_equal(err.code, ERROR_STOPPED);
    assert_in_range(fixture.collected_count, 500, 1000);
    assert_int_equal(fixture.collected_count, fixture.computed);
}

UNIT_TEST(a_failure_is_reported_rather_than_the_stops_it_causes)
{
    Fixture computing = {.fails = 10, .endless_from = NEVER, .refused = NEVER};
    Fixture collecting = {.fails = NEVER, .endless_from = NEVER, .refused = 10};
    Error err;
    assert_false(run(&computing, TASKS, 4, &err));
    assert_string_equal(err.message, "task 10 failed");
    assert_int_equal(computing.collected_count, computing.computed);
    assert_false(run(&collecting, TASKS, 4, &err));
    assert_string_equal(err.message, "no room");
}

static Dealer *dealer_of_equal_tasks(int count, double cost, const int *threads, int ranks)
{
    g_autofree TaskCost *tasks = g_new(TaskCost, count);
    for (int i = 0; i < count; i++)
        tasks[i] = (TaskCost){i, cost, 0};
    return dealer_new(tasks, count, threads, ranks);
}

UNIT_TEST(the_longest_task_is_dealt_first)
{
    g_autoptr(Dealer) dealer =
        dealer_new((TaskCost[]){{7, 1, 0}, {8, 3, 0}, {9, 2, 0}}, 3, (int[]){1}, 1);
    const ptrdiff_t order[] = {8, 9, 7};
    for (int place = 0; place < 3; place++)
        assert_int_equal(dealer->tasks[place].id, order[place]);
}

UNIT_TEST(on_many_cores_half_of_the_short_tasks_are_dealt_among_the_first)
{
    const TaskCost tasks[] = {{0, 9, 0},    {1, 8, 0},    {2, 7, 0},   {3, 4e-3, 0},
                              {4, 3e-3, 0}, {5, 2e-3, 0}, {6, 1e-3, 0}};
    g_autoptr(Dealer) dealer = dealer_new(tasks, 7, (int[]){1000}, 1);
    const ptrdiff_t order[] = {0, 5, 1, 3, 2, 4, 6};
    for (int place = 0; place < 7; place++)
        assert_int_equal(dealer->tasks[place].id, order[place]);
}

UNIT_TEST(few_long_tasks_wait_for_whichever_core_is_free)
{
    g_autoptr(Dealer) dealer = dealer_of_equal_tasks(5, 100, (int[]){1, 2}, 2);
    Batch batches[4];
    for (int i = 0; i < 3; i++)
        assert_true(dealer_next(dealer, &batches[i]) && batches[i].count == 1);
    assert_false(dealer_next(dealer, &batches[3]));
    dealer_take_back(dealer, batches[2]);
    assert_true(dealer_next(dealer, &batches[3]));
    assert_int_equal(batches[3].rank, 1);
    assert_false(dealer_next(dealer, &batches[3]));
}

UNIT_TEST(with_work_to_spare_each_thread_holds_two_batches_of_tiny_tasks)
{
    g_autoptr(Dealer) dealer = dealer_of_equal_tasks(100000, 1e-4, (int[]){1, 3}, 2);
    int held[2] = {0};
    for (Batch batch; dealer_next(dealer, &batch); held[batch.rank]++)
        assert_true(batch.count > 100);
    assert_int_equal(held[0], 2);
    assert_int_equal(held[1], 6);
}

static cpu_set_t cores(int first, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int core = first; core < first + count; core++)
        CPU_SET(core, &set);
    return set;
}

UNIT_TEST(rounds_come_in_order_but_a_task_that_would_outlast_its_round_comes_first)
{
    const TaskCost tasks[] = {{0, 1, 2}, {1, 2, 1}, {2, 1, 0}, {3, 2, 0}, {4, 20, 2}, {5, 3, 2}};
    const ptrdiff_t order[] = {4, 3, 2, 1, 5, 0};
    g_autoptr(Dealer) dealer = dealer_new(tasks, 6, (int[]){1}, 1);
    for (int place = 0; place < 6; place++)
        assert_int_equal(dealer->tasks[place].id, order[place]);
}

UNIT_TEST(ranks_share_the_cores_that_their_bindings_have_in_common)
{
    cpu_set_t unbound[] = {cores(0, 8), cores(0, 8), cores(0, 8)};
    cpu_set_t by_socket[] = {cores(0, 4), cores(4, 4), cores(0, 4)};
    cpu_set_t crowded[] = {cores(0, 2), cores(0, 2), cores(0, 2)};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(cores_share(unbound, 3, i), i < 2 ? 3 : 2);
        assert_int_equal(cores_share(by_socket, 3, i), i == 1 ? 4 : 2);
        assert_int_equal(cores_share(crowded, 3, i), 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_outcome_reaches_the_calling_thread_once),
        cmocka_unit_test(a_stop_ends_running_tasks_and_keeps_finished_ones),
        cmocka_unit_test(a_failure_is_reported_rather_than_the_stops_it_causes),
        cmocka_unit_test(the_longest_task_is_dealt_first),
        cmocka_unit_test(on_many_cores_half_of_the_short_tasks_are_dealt_among_the_first),
        cmocka_unit_test(few_long_tasks_wait_for_whichever_core_is_free),
        cmocka_unit_test(with_work_to_spare_each_thread_holds_two_batches_of_tiny_tasks),
        cmocka_unit_test(rounds_come_in_order_but_a_task_that_would_outlast_its_round_comes_first),
        cmocka_unit_test(ranks_share_the_cores_that_their_bindings_have_in_common),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
