/* The table of steps: the STEP rows of settings/table/steps.def. */
#pragma once

#include "core/cohort.h"
#include "stage/stage.h"

#define CHOICES(...)
#define SETTING(...)
#define STEP(group, kind, field, ...) extern const Stage step_##field;
#include "settings/table/steps.def"
#undef STEP
enum {
#define STEP(group, kind, field, ...) STEP_AT_##field,
#include "settings/table/steps.def"
    STEP_COUNT
};
#undef STEP
#undef SETTING
#undef CHOICES

extern const Stage *const steps[STEP_COUNT];

/** The first step from `first` on that learns; STEP_COUNT if none does. */
int steps_first_learning(const Settings *settings, int first);
/** How many of the first steps a job's cohort is given once, as it is loaded: those that learn
 * nothing and that all its recipes share. */
int steps_on_loading(const Settings *settings);

/** Gives settings that were saved in format 1 the names that their values have now. */
MUST_USE bool steps_upgrade(Settings *settings, const char *format_version, Error *err);

/** Applies the steps from `first` up to `end`, none of which may learn, in place. `number` is the
 * first spectrum's place among all. Sets any filled[j] where spectrum j is not all zero then. */
MUST_USE bool steps_treat(const Settings *settings, int first, int end, const Axis *axis,
                          ptrdiff_t number, Matrix *spectra, bool *filled, Error *err);

/** Gives the cohort its steps_on_loading. A cohort that borrows its intensities gets its own copy
 * first. All-zero spectra are left out, with a note that names them. */
MUST_USE bool preprocess_cohort(Cohort *cohort, const Settings *settings, Error *err);

/** The rows of `spectra` that one block of the axis covers, such as an ion mode. */
static inline Matrix step_block(const Matrix *spectra, const Axis *axis, int block)
{
    return (Matrix){spectra->data + axis->blocks[block].start, axis_block(axis, block).count,
                    spectra->cols, spectra->stride};
}
