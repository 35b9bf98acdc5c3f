/* A number with its 95% interval. */
#pragma once

#include "measures/metrics.h"

typedef struct {
    double value, low, high;
} Estimate;

/** Wilson's 95% score interval for a share observed in `count` independent units. */
Estimate wilson_interval(double share, int count);
