/* The checked variables of a study's results, and the group that their statistics go into. */
#pragma once

#include <math.h>

#include "analysis/stats/reasons.h"
#include "store/dataset.h"
#include "store/results_shape.h"

/** Errors closer than this are equal. */
#define BER_TIE 1e-12

/** A configuration is numbered method * counts + count. */
typedef struct {
    const Dataset *results;
    Dataset *group;
    int problems, methods, counts, configurations, repeats, folds, classes, samples;
    bool by_centre; /* the folds are centres */
    const Variable *problem, *method, *source_count, *class_name, *counts_peaks;
    const Variable *true_class, *test_fold, *train_count, *test_count, *failed;
    const Variable *inner_ber, *pooled_ber, *predicted;
    int *patients; /* a code per sample */
} Scores;

/** Checks the results, and gives them an empty group `statistics`. */
MUST_USE bool scores_open(Dataset *results, Scores *scores, Error *err);
void scores_free(Scores *scores);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scores, scores_free)

/** Where a problem's configuration lies in a variable that starts with CONFIGURATION. */
static inline ptrdiff_t scores_configuration(const Scores *scores, int problem, int configuration)
{
    return (ptrdiff_t)problem * scores->configurations + configuration;
}

/** The same for CELL. A split is numbered repeat * folds + fold. */
static inline ptrdiff_t scores_cell(const Scores *scores, int problem, int configuration,
                                    ptrdiff_t split)
{
    return scores_configuration(scores, problem, configuration) * scores->repeats * scores->folds
           + split;
}

static inline ptrdiff_t scores_splits(const Scores *scores)
{
    return (ptrdiff_t)scores->repeats * scores->folds;
}

/** A variable of the group, full of its fill value. */
Variable *scores_add(const Scores *scores, const char *name, ValueType type, const char *dimensions,
                     const char *long_name);
/** The same for a p-value. */
Variable *scores_add_p(const Scores *scores, const char *name, const char *dimensions,
                       const char *long_name, const char *sampling_unit);
/** The same for a Reason. */
Variable *scores_add_reason(const Scores *scores, const char *name, const char *dimensions);

/** Sets one element of the group's variable `name`, of any numeric type. NaN is the fill value. */
void scores_put(const Scores *scores, const char *name, ptrdiff_t offset, double value);

/** The spectra of one problem. */
typedef struct {
    int problem, count;
    int *samples, *classes, *patients; /* per member */
    int *class_sizes;                  /* per class of the grid */
    int class_count;                   /* that have members */
} Members;

Members scores_members(const Scores *scores, int problem);
void members_free(Members *members);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Members, members_free)
