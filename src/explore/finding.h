/* Running one task of an exploration, and the bytes in which its outcome travels. */
#pragma once

#include "explore/exploration.h"

typedef struct {
    double auc, difference, p;
    char reason[64];
} SeparationFinding;

/** One per count. Unless the fit failed, `dimensions` doubles per spectrum follow it, and then the
 * floats of orders_append_similarity. */
typedef struct {
    char failure[256]; /* empty for a good fit */
    int dimensions;    /* 0 where coordinates are not saved */
    double feature_count, diagnostics[DIAGNOSTIC_COUNT];
    SeparationFinding of_class, of_batch;
} Finding;

/** Appends the task's findings; safe from many threads. A fit that breaks down is a finding like
 * any other. */
MUST_USE bool exploration_task_run(const Exploration *exploration, const ExploreTask *task,
                                   const Monitor *monitor, GByteArray *outcome, Error *err);
