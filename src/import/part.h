/* One file's share of a cohort, on its way to the common axis. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

typedef struct {
    Cohort *cohort;
    const char *path;
    const char *name; /* short, and unlike that of any other part */
    bool one_patient; /* scans or transients */
    bool ids_from_name;
    bool numbered;    /* the file gave no axis */
    bool sparse;      /* what its bins do not cover is zero, as in a peak list */
    double low, high; /* of the axis before binning */
} Part;

/** Reads the file at part->path, gives its spectra ids, and bins them. The axis is then in order.
 * A part may have no spectra, only notes. Errors do not name the file. */
MUST_USE bool part_read(Part *part, const Settings *settings, const Monitor *monitor, Error *err);
void part_free(Part *part);

/** Keeps the listed points, in that order. */
MUST_USE bool part_keep_points(Cohort *cohort, const ptrdiff_t *points, ptrdiff_t count,
                               Error *err);
