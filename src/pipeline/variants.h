/* The `methods` and `sources` settings, resolved against the method table. */
#pragma once

#include "design/counts.h"
#include "methods/method.h"
#include "settings/settings.h"
#include "store/dataset.h"

enum { MAX_VARIANTS = 1000 };

/** A pipeline without its count: a method with one value for each option, on one recipe. */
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
    /* In a study (pipeline/search.h), whose labels end in a recipe's text: "pca[transform=log]". */
    GPtrArray *owner;            /* of its settings */
    const char *recipe;          /* the text of its steps */
    int recipe_index, fit_index; /* alike where the steps, or the steps and the method, are */
    bool rotates;                /* it is fitted in principal coordinates (pipeline/rotation.h) */
    bool yardstick;              /* it is outside the grid and the selection */
} Variant;

/** An empty array of Variant. */
GArray *variants_new(void);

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
    bool ladder;                          /* for cheap methods, in place of the usual counts */
} CountRules;

/** The variant's own counts, or else the given ones, the job's or the usual ones. The user's must
 * fit the spectra, and defaults shrink to do so. */
GArray *counts_choose(const Variant *variant, const CountRules *rules, Error *err);

/** Adds the variant's configurations to `groups`, one GArray of Configuration for each task. One
 * fit serves a decomposition's LDAs and a nested method's counts; one rotation serves a recipe's
 * fits. A group is sorted by fit, and then by count. */
void configurations_group(const Variant *variant, const GArray *counts, GPtrArray *groups);
/** How many of these configurations, from the first on, share one fit. */
int configurations_of_fit(const Configuration *configurations, int total);

/** "s-nmu(sparsity=0.1,...)", with every option. The caller frees it. */
char *variant_full_label(const Variant *variant);
/** The value of `methods` that gives just the variant of this label, at `count` sources. The caller
 * frees it. */
char *variant_label_to_setting(const char *label, int count);

/** The part of a label between its square brackets, or "". The caller frees it. */
char *variant_label_choices(const char *label);

/** Adds the coordinate `method`, and each variant's title, reference, options and traits. */
void variants_describe(const GArray *variants, Dataset *dataset);
