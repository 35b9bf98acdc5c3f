/* The spectra that many fits draw on, and what those fits share. A label array runs over the set,
 * with -1 for the spectra that take no part. */
#pragma once

#include "core/cohort.h"
#include "stage/stage.h"

typedef struct {
    View spectra; /* have had the steps before `treated` */
    int treated;
    const Axis *axis;
    const int *members; /* the set's columns of `spectra`; NULL for all */
    int size;
    const int *sites; /* per member: the centre or batch to harmonise by, or -1; may be NULL */
    int site_count;
    bool cancels; /* inner products would lose the differences between the spectra */
    bool shares_gram;
    ptrdiff_t rotated_from; /* if the spectra are principal coordinates: the points they had */
    GMutex lock;            /* over `own` and `gram`, which the first fit to need them computes */
    Matrix own, gram;
} SpectrumSet;

/** The listed spectra of a study_cohort; all, if `members` is NULL. Borrows its arguments. */
SpectrumSet spectrum_set(const Settings *settings, const Cohort *cohort, const int *members,
                         int size, const Factor *sites);
void spectrum_set_free(SpectrumSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpectrumSet, spectrum_set_free)

/** Gives the members those of the recipe's steps that learn nothing, unless that is done already.
 * Safe from many threads, each of which must call it before it reads the set. */
MUST_USE bool spectrum_set_prepare(SpectrumSet *set, const Settings *recipe, Error *err);

/** The members' inner products. Each depends on its own two spectra alone, so sharing them between
 * folds leaks nothing. Safe from many threads. */
MUST_USE bool spectrum_set_gram(SpectrumSet *set, const Monitor *monitor, View *gram, Error *err);

/** Some members of a set, on their way through a pipeline. */
typedef struct {
    Cases cases;
    Matrix copy; /* holds the spectra once they are gathered or changed */
    int count;
    int *members, *labels, *sites; /* their places in the set, and what is known of them */
} Subset;

/** The members that `labels` marks, or all if it is NULL. Their spectra are not yet fetched. */
Subset subset_of(const SpectrumSet *set, const int *labels);
MUST_USE bool subset_fetch(const SpectrumSet *set, Subset *subset, Error *err);
void subset_free(Subset *subset);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subset, subset_free)

/** The listed rows and columns of a Gram matrix. */
MUST_USE bool gram_block(View gram, const int *rows, int row_count, const int *columns,
                         int column_count, Matrix *block, Error *err);
