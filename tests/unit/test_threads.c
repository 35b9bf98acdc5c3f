#include "support/unit.h"

#include <pthread.h>

#include "core/cores.h"
#include "core/libraries.h"
#include "core/threads.h"

enum { JOBS = 200 };

typedef struct {
    int calls[JOBS];
    pthread_t thread[JOBS];
    ptrdiff_t first_failure; /* every job from here on fails */
} Log;

static bool log_job(void *user, ptrdiff_t index, Error *err)
{
    Log *log = user;
    log->calls[index]++;
    log->thread[index] = pthread_self();
    g_usleep(index == log->first_failure ? 5000 : 50); /* so that a later job fails sooner */
    return index < log->first_failure || error_set(err, ERROR_INPUT, "job %td", index);
}

static int threads_seen(const Log *log)
{
    int count = 0;
    for (int i = 0; i < JOBS; i++) {
        int first = 0;
        while (!pthread_equal(log->thread[first], log->thread[i]))
            first++;
        count += first == i;
    }
    return count;
}

UNIT_TEST(each_job_runs_once_and_the_first_on_the_callers_thread)
{
    Error err;
    for (int threads = 0; threads <= 3; threads++) {
        Log log = {.first_failure = JOBS};
        assert_ok(threads_run(0, threads, log_job, &log, &err));
        assert_ok(threads_run(JOBS, threads, log_job, &log, &err));
        for (int i = 0; i < JOBS; i++)
            assert_int_equal(log.calls[i], 1);
        assert_true(pthread_equal(log.thread[0], pthread_self()));
        int most = threads ? MIN(threads, cores_alone()) : cores_alone();
        assert_in_range(threads_seen(&log), 1, most);
    }
}

static bool meet(void *user, G_GNUC_UNUSED ptrdiff_t index, Error *err)
{
    gint *arrived = user;
    g_atomic_int_inc(arrived);
    for (int waited = 0; g_atomic_int_get(arrived) < 2 && waited < 20000; waited++)
        g_usleep(1000);
    return g_atomic_int_get(arrived) == 2 || error_set(err, ERROR_SYSTEM, "ran alone");
}

UNIT_TEST(two_jobs_run_at_the_same_time)
{
    Error err;
    gint arrived = 0;
    if (cores_alone() < 2 || !blas_is_thread_safe())
        skip();
    assert_ok(threads_run(2, 0, meet, &arrived, &err));
}

UNIT_TEST(the_lowest_failure_is_reported_and_later_jobs_do_not_start)
{
    Error err;
    for (int threads = 0; threads <= 2; threads++) {
        Log log = {.first_failure = 7};
        assert_false(threads_run(JOBS, threads, log_job, &log, &err));
        assert_string_equal(err.message, "job 7");
        assert_int_equal(log.calls[6], 1);
        assert_int_equal(log.calls[JOBS - 1], 0);
    }
}

static bool run_inner(void *user, ptrdiff_t index, Error *err)
{
    return threads_run(JOBS, 0, log_job, (Log *)user + index, err);
}

UNIT_TEST(a_call_inside_a_job_starts_no_more_threads)
{
    Error err;
    Log logs[2] = {{.first_failure = JOBS}, {.first_failure = JOBS}};
    assert_ok(threads_run(2, 0, run_inner, logs, &err));
    assert_int_equal(threads_seen(&logs[0]) + threads_seen(&logs[1]), 2);
}

UNIT_TEST(a_process_bound_to_one_core_uses_one_thread)
{
    Error err;
    Log log = {.first_failure = JOBS};
    cpu_set_t before = cores_allowed(), one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_ok(threads_run(JOBS, 8, log_job, &log, &err));
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
    assert_int_equal(threads_seen(&log), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_runs_once_and_the_first_on_the_callers_thread),
        cmocka_unit_test(two_jobs_run_at_the_same_time),
        cmocka_unit_test(the_lowest_failure_is_reported_and_later_jobs_do_not_start),
        cmocka_unit_test(a_call_inside_a_job_starts_no_more_threads),
        cmocka_unit_test(a_process_bound_to_one_core_uses_one_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
