/* A study's processor time, estimated from a few short fits. */
#pragma once

#include "study/study.h"

typedef struct {
    double seconds; /* on one core, for all tasks */
    double longest; /* of one task, or of those that share passes on so many cores */
    bool at_least;  /* a fit was too long to time */
} Calibration;

/** Takes a few seconds on the calling thread, however large the study. */
MUST_USE bool calibrate(const Study *study, int cores, Calibration *calibration, Error *err);
