/* Sample sheets: labels in a table of their own, joined by id, file name or patient. */
#pragma once

#include "import/part.h"
#include "io/source.h"

/** Gives the parts' spectra their labels from the sheet; a blank cell changes nothing. Notes go to
 * `joined`. With `everyone`, a spectrum that has no row is an error. Errors do not name the file.
 */
MUST_USE bool sheet_apply(Source *source, const Settings *settings, bool everyone, Part *parts,
                          int count, Cohort *joined, Error *err);

/** What the sheet says of each file that is needed to read it: a list for Part.stated, or NULL.
 * NULL if it has no such column, or is faulty, which sheet_apply then reports. */
GPtrArray *sheet_file_settings(const Settings *settings, const GPtrArray *paths,
                               const GPtrArray *names);
