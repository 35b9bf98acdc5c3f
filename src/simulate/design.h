/* Who is in a simulated cohort: each patient's class, centre and batch. */
#pragma once

#include "simulate/population.h"

typedef struct {
    int diagnosis, centre, batch; /* from 0 */
    int arrival;
} SimulatedPatient;

typedef struct {
    const SpectrumKind *population;
    int size, points, fragments, centres, batches;
    int first_polarity, mode_count;
    SimulatedPatient *patients; /* by centre, then batch; the last may have fewer fragments */
    int patient_count;
} Enrolment;

MUST_USE bool design_make(const Settings *settings, Enrolment *design, Error *err);
void design_free(Enrolment *design);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Enrolment, design_free)
