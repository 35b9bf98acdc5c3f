/* The sections of an exploration's report, and what they share. */
#pragma once

#include "analysis/report/common/common.h"

#define PER_EMBEDDING "method source_count"

/** Stands for the method where the preprocessed spectra themselves are meant. */
enum { RAW = -1 };

typedef struct {
    const Report *report;
    Page *page;
    Reader file;
    const Variable *failed, *rank;
    const char *similarity; /* "cosine" or "correlation" */
    const char *batch;      /* the label that serves as the batch; "" without one */
    int *shown;             /* per method: its best source count, or -1 if every fit failed */
} ExplorationReport;

static inline bool explored_well(const ExplorationReport *exploration, int method, int count)
{
    return INDEX(exploration->failed, method, count) == 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments name the loops' variables. */
/** Over every method and count that was tried. */
#define EACH_EMBEDDING(m, k, exploration)                                                          \
    for (int m = 0; (m) < (exploration)->report->methods; (m)++)                                   \
        for (int k = 0; (k) < (exploration)->report->counts; (k)++)                                \
            if (INDEX((exploration)->failed, m, k) >= 0)
/* NOLINTEND(bugprone-macro-parentheses) */

/** "pca, 3 sources", to head a panel. */
const char *embedding_title(const ExplorationReport *exploration, int method, int count);

void separation_section(const ExplorationReport *exploration);
void similarity_section(const ExplorationReport *exploration);
void embeddings_section(const ExplorationReport *exploration);
