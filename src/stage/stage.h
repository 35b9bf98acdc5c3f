/* What the stages of a pipeline offer: the steps, the method and the LDA. A step or a method is one
 * file that defines a Stage, and one row in a table; nothing else branches on its name. */
#pragma once

#include "core/axis.h"
#include "core/matrix.h"
#include "core/rng.h"
#include "kernels/precision.h"
#include "settings/settings.h"

typedef enum {
    SIGNED = 1 << 0,          /* takes negative values, so no sign rule applies */
    TAKES_RAW = 1 << 1,       /* not signed, yet runs under `negatives: raw` */
    SUPERVISED = 1 << 2,      /* learns from the labels */
    DETERMINISTIC = 1 << 3,   /* draws nothing from train->rng */
    NESTED_IN_K = 1 << 4,     /* one fit serves every smaller count */
    USES_GRAM = 1 << 5,       /* profits from train->gram */
    GRAM_SUFFICES = 1 << 6,   /* given inner products, fits and projects without the spectra */
    FOR_UNSIGNED = 1 << 7,    /* a step that SIGNED methods go without */
    KEEPS_SPECTRA = 1 << 8,   /* its fit holds the training spectra */
    DISTRIBUTES = 1 << 9,     /* can spread its n by n problem over train->distribution */
    FREE_ORIGIN = 1 << 10,    /* its coordinates are centred before cosines are taken */
    MIXES = 1 << 11,          /* a spectrum is a non-negative mixture of its sources */
    ALLOWS_SINGLE = 1 << 12,  /* its iterations follow train->precision */
    PREFERS_DOUBLE = 1 << 13, /* and use floats only if the user asks for them */
    /* Its features ignore a rotation of the spectra, are uncorrelated in training, and at a smaller
     * count are the first of those at a larger. Unless SUPERVISED, they are principal coordinates.
     */
    ROTATES = 1 << 14,
    STANDARDISES = 1 << 15, /* autoscales the points itself, unless train->scaled */
} Trait;

enum { METHOD_MAX_OPTIONS = 4 };

typedef struct {
    const char *name; /* NULL ends the list */
    double fallback, low, high;
    bool whole;                 /* integers only */
    const char *const *choices; /* if set, NULL-ended words; the value is an index into them */
    const char *help;
} MethodOption;

/** The ranks that share one symmetric eigenproblem; see linalg/distributed.h. */
typedef struct Distribution Distribution;

/** All that a fit may see. */
typedef struct {
    View spectra; /* d by n. With GRAM_SUFFICES and a `gram`, data may be NULL */
    bool lent;    /* the spectra outlive the fit, which may borrow them */
    View gram;    /* uncentred, both triangles. Data is NULL unless the caller had it at hand */
    const int *labels; /* 0 to class_count - 1, for SUPERVISED methods only */
    int class_count;
    bool scaled;      /* the setting `scale` has decided how the points are weighed */
    const Axis *axis; /* for steps */
    const int *sites; /* for steps: each spectrum's centre or batch; -1 if unknown */
    int site_count;
    const double *options; /* in the order of Stage.options */
    int iterations;
    Precision precision; /* single only if the method ALLOWS_SINGLE */
    Rng *rng;            /* method_fit takes it from the order */
    const int *clusters; /* if set, replaces the k-means start, for comparison with an oracle */
    const Distribution *distribution; /* NULL on one process; else every rank makes the same call */
    const Monitor *monitor;           /* long fits ask monitor_continue */
} Training;

typedef enum {
#define DIAGNOSTIC(id, name, meaning) id,
#include "stage/diagnostics.def"
#undef DIAGNOSTIC
    DIAGNOSTIC_COUNT
} Diagnostic;

/** A fitted stage, as named matrices, so that one routine saves and loads every kind. A part
 * named "source" (d by k) holds spectra-like sources for figures. */
typedef struct {
    const Settings *settings; /* in a pipeline; each has one value */
    int components;
    double options[METHOD_MAX_OPTIONS];
    bool non_negative;  /* `projection: non-negative`, for methods that MIX */
    GArray *parts;      /* FitPart; NULL if nothing was learnt */
    Matrix diagnostics; /* DIAGNOSTIC_COUNT by components: column k - 1 is about k sources */
} Fit;

typedef struct {
    char *name;
    Matrix values;
    bool borrowed;
} FitPart;

/** One of the fits that a method makes to the same spectra. */
typedef struct {
    int k;
    Rng *rng;
    Fit *fit;
} FitOrder;

/** Spectra to project. */
typedef struct {
    View spectra; /* d by m. Data is NULL if the fit had no spectra either */
    /* For steps: */
    const Axis *axis;
    const int *sites;
    ptrdiff_t first; /* the first one's place among all spectra, for messages */
    /* For GRAM_SUFFICES methods, when at hand (else data is NULL): */
    View cross;            /* n by m inner products with the training spectra */
    const double *squares; /* m squared lengths */
} Cases;

/** What a step does under some settings. */
typedef enum {
    STEP_OFF,
    STEP_ALONE, /* treats each spectrum by itself */
    STEP_LEARNS /* from training spectra, so it is fitted in each fold */
} StepUse;

/** A step in the methods paragraph. */
typedef struct {
    char *text;            /* completes "Spectra were"; the caller frees it */
    const char *reference; /* a full citation, or NULL */
} Phrase;

/** A part of a fit, as a variable of model.nc. */
typedef struct {
    const char *name, *meaning; /* a NULL name ends a list */
    bool indices;               /* one column of whole numbers */
} SavedPart;

typedef struct {
    const char *name;
    int version; /* raise it when results change: journals key on it */
    unsigned traits;
    /** Adds parts and diagnostics to an empty fit. NULL if the stage never learns. */
    bool (*fit)(const Training *train, int k, Fit *fit, Error *err);
    /** One column of features per case, which never depends on the other cases. `k` is
     * fit->components, or any smaller count if NESTED_IN_K. */
    bool (*transform)(const Fit *fit, const Cases *cases, int k, Matrix *features, Error *err);
    /** Optional, for a linear stage: turns each column of weights on its first outputs into the
     * weights on its inputs that give the same score, up to a constant. */
    bool (*back)(const Fit *fit, View weights, Matrix *on_input, Error *err);
    const SavedPart *saved; /* NULL saves every part as method_NAME */

    /* A step has these, and `treat` in place of `transform`: */
    StepUse (*use)(const Settings *settings);
    /** Changes `spectra`, the cases' own values, in place; or replaces the matrix by a taller one.
     */
    bool (*treat)(const Fit *fit, const Cases *cases, Matrix *spectra, Error *err);
    Phrase (*phrase)(const Settings *settings);

    /* A method has these: */
    const char *title;      /* "convex non-negative matrix factorisation" */
    const char *reference;  /* a full citation, for the methods paragraph */
    int iterations;         /* the default; 0 if it does not iterate */
    const char *count_noun; /* what it counts: NULL for sources, its features; "" for nothing */
    const char *counts;     /* its own default `sources`, or NULL */
    int ladder_top;         /* if cheap: the largest count that a study tries unasked */
    double squares; /* n by n matrices that a fit may hold even where n far exceeds the points */
    MethodOption options[METHOD_MAX_OPTIONS + 1];
    /** In place of `fit`, where several counts can share their passes over the spectra. */
    bool (*fit_together)(const Training *train, const FitOrder *orders, int count, Error *err);
    /** Optional: refuses options that contradict each other. */
    bool (*check)(const double *options, Error *err);
    /** Rough seconds on one core, to deal long tasks first; `plan` calibrates it. */
    double (*cost)(double points, double samples, double k, double iterations);
} Stage;

/** train->gram if the caller had it; otherwise computed into `storage`. */
MUST_USE bool training_gram(const Training *train, Matrix *storage, View *gram, Error *err);

/** Gives an empty fit a list of parts, and NaN for every diagnostic. */
MUST_USE bool fit_init(Fit *fit, int components, Error *err);
/** Takes the values and leaves `values` empty. */
void fit_put(Fit *fit, const char *name, Matrix *values);
/** The training spectra as a part: borrowed if they are lent, and otherwise copied. */
MUST_USE bool fit_put_spectra(Fit *fit, const char *name, View spectra, bool lent, Error *err);
/** Data is NULL if there is no such part. */
View fit_part(const Fit *fit, const char *name);
/** Records a diagnostic of the fit cut to k sources; k = 0 records it for every count. */
void fit_diagnose(Fit *fit, int k, Diagnostic which, double value);
/** Adds a part of one value. */
MUST_USE bool fit_put_number(Fit *fit, const char *name, double value, Error *err);
void fit_free(Fit *fit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_free)
