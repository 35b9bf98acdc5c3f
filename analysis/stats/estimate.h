/* A number with its 95% interval. */
#pragma once

typedef struct {
    double value, low, high;
} Estimate;

/** Standard deviations either side of the mean that hold 95% of a normal distribution. */
#define NORMAL_95 1.959964

/** Wilson's 95% score interval for a share observed in `count` independent units. */
Estimate wilson_interval(double share, int count);
