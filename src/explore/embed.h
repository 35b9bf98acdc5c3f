/* The cohort's coordinates under one task's method. */
#pragma once

#include "explore/exploration.h"

/** One per count, to be freed with embeddings_free. Safe from many threads. */
Embedding *embed(const Exploration *exploration, const ExploreTask *task, const Monitor *monitor,
                 Error *err);
void embeddings_free(Embedding *embeddings, int count);

/** The inner products of the spectra, found once; data is NULL where sharing them would not pay. */
MUST_USE bool shared_gram(const Exploration *exploration, View *gram, Error *err);

/** Collective: fits the methods that spread over ranks, and keeps the outcome in their tasks. */
MUST_USE bool embed_early(Exploration *exploration, const Distribution *distribution,
                          const Monitor *monitor, Error *err);

/** Whether the error is one fit's own, and need not end the exploration. */
static inline bool is_failed_fit(const Error *err)
{
    return err->code != ERROR_STOPPED && err->code != ERROR_SYSTEM;
}
