/* Joining a sample's spectra of several blocks, such as echo times or ion modes, end to end. */
#pragma once

#include "import/part.h"

/** The names, sorted, of the blocks that the parts' spectra are to be joined from: their `block`
 * labels, or else the name of a part's only block. Ion modes count under `polarity: both`. There
 * are none if the parts are to be joined as they are. The names are interned. */
GPtrArray *blocks_named(const Part *parts, int count, const Settings *settings, Cohort *joined,
                        Error *err);
/** Copies the part's spectra of that block to `share`, whose cohort stays NULL if there are none.
 */
MUST_USE bool blocks_share(const Part *part, const char *name, Part *share, Error *err);
/** The samples that every block has, paired by id or else by patient. Others are left out with a
 * note or, with `every`, refused. */
Cohort *blocks_stack(Cohort *const *blocks, int count, bool every, Error *err);
