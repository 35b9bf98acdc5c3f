/* Joining the evaluations that centres send back. */
#pragma once

#include "analysis/evaluation/evaluation.h"

/** Each of the NULL-ended `paths` is an evaluation's folder or its file. Refuses evaluations of
 * different models, a centre that occurs twice, and a single centre. */
MUST_USE bool evaluations_pool(const char *const *paths, Evaluation *pooled, Error *err);
