/* The pipelines that a study tries: each of its methods on each recipe of steps, with each of the
 * LDA's shrinkages. docs/search.md describes the default search. */
#pragma once

#include "core/cohort.h"
#include "pipeline/variants.h"

#define SEARCH_CHEAP_METHODS "none,pca,pls-da"
#define SEARCH_FACTORISATIONS "c-nmf,g-nmu,r-nmu,s-nmu"

typedef struct {
    const Settings *settings;
    const Cohort *cohort; /* a study_cohort */
    bool counts_named;    /* by the job or by one of its problems */
    bool factorises;      /* where no methods are named, the factorisations join */
    bool yardstick;
} Search;

/** Sets two arrays of Variant: the study's own, and after those in number, the yardstick's. */
MUST_USE bool search_variants(const Search *search, GArray **variants, GArray **yardsticks,
                              Error *err);
