#include "core/threads.h"

#include <pthread.h>
#include <stdatomic.h>

#include "core/cores.h"
#include "core/libraries.h"

enum { MAX_THREADS = 16 }; /* reading and writing files gains nothing from more */

typedef struct {
    ThreadJob job;
    void *user;
    ptrdiff_t count;
    atomic_ptrdiff_t next;
} Work;

typedef struct {
    Work *work;
    pthread_t thread;
    ptrdiff_t index; /* of the job that failed; at least `count` if none did */
    Error error;
} Worker;

static _Thread_local bool inside_job;

static void work_from(Worker *worker, ptrdiff_t index)
{
    Work *work = worker->work;
    while (index < work->count && work->job(work->user, index, &worker->error))
        index = atomic_fetch_add(&work->next, 1);
    worker->index = index;
    atomic_store(&work->next, work->count);
}

static void *help(void *user)
{
    Worker *worker = user;
    inside_job = true;
    libraries_enter_thread();
    work_from(worker, atomic_fetch_add(&worker->work->next, 1));
    return NULL;
}

bool threads_run(ptrdiff_t count, int threads, ThreadJob job, void *user, Error *err)
{
    bool nested = inside_job;
    int wanted = (int)MIN(count, threads ? MIN(threads, MAX_THREADS) : MAX_THREADS), started = 1;
    wanted = nested || wanted < 2 || !blas_is_thread_safe() ? 1 : MIN(wanted, cores_alone());
    Work work = {job, user, count, 1};
    g_autofree Worker *workers = g_new0(Worker, wanted);
    workers->work = &work;
    for (int i = 1; i < wanted; i++)
        workers[i].work = &work;
    /* A thread that cannot be had costs only time. */
    while (started < wanted
           && pthread_create(&workers[started].thread, NULL, help, &workers[started]) == 0)
        started++;
    inside_job = nested || started > 1;
    work_from(workers, 0);
    inside_job = nested;

    const Worker *first = workers;
    for (int i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        first = workers[i].index < first->index ? &workers[i] : first;
    }
    if (first->index < count)
        *err = first->error;
    return first->index >= count;
}
