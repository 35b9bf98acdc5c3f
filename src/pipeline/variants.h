/* The `methods` and `sources` settings, resolved against the method table. */
#pragma once

#include "methods/method.h"
#include "settings/settings.h"
#include "store/dataset.h"

/** A method with one value for each of its options. */
typedef struct {
    const Method *method;
    char *label; /* "s-nmu", or "s-nmu(sparsity=0.1)" where an option differs from its default */
    double options[METHOD_MAX_OPTIONS];
    int iterations;
    Precision precision;
    GArray *counts;    /* int, ascending: its own `sources`; NULL to follow the problem's */
    bool counts_given; /* by the user, rather than the method's default */
    const char *place; /* where the job names it */
} Variant;

/** An array of Variant. `fallback` lists the methods to use if the settings name none. */
GArray *variants_resolve(const Settings *settings, const char *fallback, Error *err);

/** Then the job's `sources` can only be meant as counts of peaks. */
bool variants_all_count_peaks(const GArray *variants);

/** The value of `methods` that gives just the variant of this label, at `count` sources. The caller
 * frees it. */
char *variant_label_to_setting(const char *label, int count);

/** Adds the coordinate `method`, and each variant's title, reference, options and traits. */
void variants_describe(const GArray *variants, Dataset *dataset);

/** Ascending, distinct ints from "5", "3..8", "3,5,7" or a list of those. */
GArray *counts_parse(const Node *node, Error *err);
/** Sorts the counts and drops repeats, in place. */
GArray *counts_tidy(GArray *counts);
/** As a user would write them: "3..8" or "3,5,7". The caller frees it. */
char *counts_text(const GArray *counts);
