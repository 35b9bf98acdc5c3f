/* The results of the repeats that an unfinished study has completed. */
#pragma once

#include "settings/settings.h"

/** Reports on them, if there are more than `to_beat`, and sets `*repeats` to their number;
 * otherwise to 0. It takes no lock, so the study may be running. */
MUST_USE bool unfinished_report(const char *folder, const Settings *asked, int to_beat,
                                const Monitor *monitor, int *repeats, Error *err);
