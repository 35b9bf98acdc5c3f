/* The `methods` and `sources` settings, resolved against the method table. */
#pragma once

#include "methods/method.h"
#include "settings/settings.h"
#include "store/dataset.h"

/** A method with one value for each of its options. */
typedef struct {
    const Method *method;
    const Settings *settings; /* of its steps and its LDA */
    int index;                /* among the job's variants */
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

/** A variant at one count. */
typedef struct {
    const Variant *variant;
    int count;
} Configuration;

/** What a variant's counts are chosen from. */
typedef struct {
    const Settings *settings;
    const GArray *variants;
    GArray *given; /* outranks the job's `sources`, or NULL */
    const char *given_place;
    const GArray *usual;                  /* where nothing else names any */
    int points, spectra;                  /* the fewest that a fit may see */
    const char *points_are, *spectra_are; /* for messages */
} CountRules;

/** The variant's own counts, or else the given ones, the job's or the usual ones. The user's must
 * fit the spectra, and defaults shrink to do so. */
GArray *counts_choose(const Variant *variant, const CountRules *rules, Error *err);

/** Adds to `groups` one GArray of Configuration for each fit that the variant needs: a nested
 * method takes all its counts in one, and any other one each. */
void configurations_group(const Variant *variant, const GArray *counts, GPtrArray *groups);

/** "s-nmu(sparsity=0.1,...)", with every option. The caller frees it. */
char *variant_full_label(const Variant *variant);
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
