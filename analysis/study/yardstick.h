/* The LDA on the whole spectrum, beside the study's winner. */
#pragma once

#include "analysis/study/intervals.h"

/** Both do nothing if the study ran no yardstick. */
void yardstick_define(const SavedStudy *study);
void yardstick_fill(const Sampling *sampling);
