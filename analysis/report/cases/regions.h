/* The stretches of a spectrum that hold the most evidence, for a class and against it. */
#pragma once

#include "core/axis.h"

enum { REGIONS_EACH_WAY = 3, MOST_REGIONS = 2 * REGIONS_EACH_WAY };

typedef struct {
    int first, last, top; /* points */
    double evidence;      /* their sum */
} Region;

/** Finds regions that share no point, the strongest first, and returns how many. Each is a run of
 * windows of 1/64 of a continuous axis, or one peak or feature. */
int regions_find(const Axis *axis, const double *evidence, Region regions[MOST_REGIONS]);
