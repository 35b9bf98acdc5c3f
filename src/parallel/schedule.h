/* Runs independent tasks on every thread of every rank, round by round and longest first. */
#pragma once

#include "parallel/team.h"

typedef struct {
    ptrdiff_t id;
    double cost; /* rough seconds: orders the tasks, and lets tiny ones travel together */
    int round;   /* earlier rounds are finished first, so that a stopped study has whole repeats */
} TaskCost;

typedef struct {
    const TaskCost *tasks; /* only the master's count */
    ptrdiff_t count;
    int threads; /* this rank's: see team_threads */

    /* Optional, for progress where these tasks are part of a whole. `later` more tasks follow them
     * in the array and will run afterwards; the rest of the whole was finished earlier. */
    ptrdiff_t later, whole_count;
    double whole_cost;

    /** Appends a task's outcome to an empty array, on any thread of any rank. It should ask
     * `monitor` often whether to go on; that monitor takes no notes. */
    bool (*compute)(void *user, ptrdiff_t id, const Monitor *monitor, GByteArray *outcome,
                    Error *err);
    /** Receives each outcome once, in any order, on the master's calling thread. The bytes are
     * not aligned and last only for the call. It runs beside `compute` even where the BLAS is not
     * thread-safe, so it must keep to level 1 routines, which use no shared buffer. */
    bool (*collect)(void *user, ptrdiff_t id, const void *outcome, size_t size, Error *err);
    /** Optional: called on that same thread several times a second. */
    bool (*tick)(void *user, Error *err);
    /** Optional, for progress: how many of the whole's tasks an id stands for, if not one. */
    int (*tasks_in)(void *user, ptrdiff_t id);
    void *user;
} Schedule;

/** Collective. The first callback to fail, or a stop that any rank's monitor asks for, ends the
 * running tasks; what had finished is still collected, and every rank gets the error. The master's
 * monitor is told of progress. After a failure the only collective left to call is team_agree. */
MUST_USE bool schedule_run(Team *team, const Schedule *schedule, const Monitor *monitor,
                           Error *err);
