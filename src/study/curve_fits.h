/* What making the fits of curve.h and recording them agree on. */
#pragma once

#include "study/curve.h"
#include "study/tasks.h"

enum { QUARTERS = 4, LEAST_QUARTERS = QUARTERS - CURVE_STEPS };

/* An outcome is this, then the training spectra and each held-out prediction as ints. A failed fit
 * has no predictions. */
static const char CURVE_MARK[8] = "curve 1";

/* The group of sites that a step leaves out. */
typedef struct {
    Label label;
    int group;
    const int *group_of; /* NULL if the step leaves out none */
} LeftOut;

LeftOut left_out_at(const Study *study, int problem, int step);

static inline bool is_left_out(LeftOut out, int member)
{
    return out.group_of && out.group_of[member] == out.group;
}

/** The task points to `configuration`, which is filled. */
StudyTask curve_task(const Study *study, ptrdiff_t fit, Configuration *configuration);
