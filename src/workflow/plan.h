/* What a study is and what it will need, before it runs. */
#pragma once

#include "settings/settings.h"

/** The settings that decide a study's numbers. */
#define STUDY_GROUPS (GROUP_INPUT | GROUP_PREPROCESS | GROUP_MODEL | GROUP_STUDY | GROUP_RANDOM)

/** Makes every check that a run would, and times a few fits. Returns text for the caller to free.
 */
char *plan_study(const Settings *settings, const Monitor *monitor, Error *err);
