/* One file's share of a cohort, on its way to the common axis. */
#pragma once

#include "core/cohort.h"
#include "settings/settings.h"

typedef struct {
    Cohort *cohort;
    const char *path;
    const char *name;   /* short, and unlike that of any other part */
    const char *sample; /* interned: the start of `name` that names a sample folder; or NULL */
    bool one_patient;   /* scans or transients */
    bool ids_from_name;
    unsigned shapes;     /* the settings that its format applies, such as SHAPES_FIDS */
    char *const *stated; /* NULL, or keys and values in turn that the sample sheet gives its FIDs */
} Part;

/** Reads the file at part->path, gives its spectra ids, and shapes them. A part may have no
 * spectra, only notes. Errors do not name the file. */
MUST_USE bool part_read(Part *part, const Settings *settings, const Monitor *monitor, Error *err);
/** Chooses the ion mode, bins, puts the axis in order and records the settings. */
MUST_USE bool part_shape(Part *part, const Settings *settings, Error *err);
/** Frees the intensities of a folder's spectrum, which is as large as its own axis and quick to
 * read again. part_restore reads them again, with the same settings, if they are not there. */
void part_release(Part *part);
MUST_USE bool part_restore(Part *part, const Settings *settings, Error *err);
void part_free(Part *part);
