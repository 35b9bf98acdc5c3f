/* Sample sheets: labels in a table of their own, joined by id, file name or patient. */
#pragma once

#include "import/part.h"
#include "io/source.h"

/** Gives the parts' spectra their labels from the sheet; a blank cell changes nothing. Notes go to
 * `joined`. With `everyone`, a spectrum that has no row is an error. Errors do not name the file.
 */
MUST_USE bool sheet_apply(Source *source, const Settings *settings, bool everyone, Part *parts,
                          int count, Cohort *joined, Error *err);
