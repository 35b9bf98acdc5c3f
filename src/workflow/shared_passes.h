/* Tasks that fit several counts to one large training set travel as one, and share their passes
 * over it. Each keeps its own key and bits, so how they are joined may depend on the cores. */
#pragma once

#include "parallel/schedule.h"
#include "workflow/resume.h"

/** Replaces some of the `count` tasks by fewer, whose ids only the functions below understand.
 * Returns how many there are then. */
ptrdiff_t shared_passes_join(const Study *study, TaskCost *tasks, ptrdiff_t count, int cores,
                             const Monitor *monitor);
/** The first of the study's tasks that an id stands for, and how many there are. */
ptrdiff_t shared_passes_first(const Study *study, ptrdiff_t id);
int shared_passes_size(const Study *study, ptrdiff_t id);

/** As Schedule.compute, for any of the study's ids. */
MUST_USE bool shared_passes_compute(const Study *study, ptrdiff_t id, const Monitor *monitor,
                                    GByteArray *outcome, Error *err);
/** Records each task's part of that outcome. */
MUST_USE bool shared_passes_record(Resume *resume, ptrdiff_t id, const void *outcome, Error *err);
