/* What a decomposition offers. A method is one file that defines a Method, and one row in
 * methods.def; nothing else branches on its name. */
#pragma once

#include "core/matrix.h"
#include "core/rng.h"
#include "kernels/precision.h"

typedef enum {
    SIGNED = 1 << 0,          /* takes negative values, so no sign rule applies */
    TAKES_RAW = 1 << 1,       /* not signed, yet runs under `negatives: raw` */
    SUPERVISED = 1 << 2,      /* learns from the labels */
    DETERMINISTIC = 1 << 3,   /* draws nothing from train->rng */
    NESTED_IN_K = 1 << 4,     /* one fit serves every smaller count */
    USES_GRAM = 1 << 5,       /* profits from train->gram */
    GRAM_SUFFICES = 1 << 6,   /* given inner products, fits and projects without the spectra */
    COUNTS_PEAKS = 1 << 7,    /* its count is of peaks kept, not of features (top-N) */
    KEEPS_SPECTRA = 1 << 8,   /* its model embeds the training spectra */
    DISTRIBUTES = 1 << 9,     /* can spread its n by n problem over train->spread */
    FREE_ORIGIN = 1 << 10,    /* its coordinates are centred before cosines are taken */
    MIXES = 1 << 11,          /* a spectrum is a non-negative mixture of its sources */
    ALLOWS_SINGLE = 1 << 12,  /* its iterations follow train->precision */
    PREFERS_DOUBLE = 1 << 13, /* and use floats only if the user asks for them */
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
    bool lent;    /* the spectra outlive the model, which may borrow them */
    View gram;    /* uncentred, both triangles. Data is NULL unless the caller had it at hand */
    const int *labels; /* 0 to class_count - 1, for SUPERVISED methods only */
    int class_count;
    const double *options; /* in the order of Method.options */
    int iterations;
    Precision precision; /* single only if the method ALLOWS_SINGLE */
    Rng *rng;
    const int *clusters; /* if set, replaces the k-means start, for comparison with an oracle */
    const Distribution *distribution; /* NULL on one process; else every rank makes the same call */
    const Monitor *monitor;           /* long fits ask monitor_continue */
} Training;

typedef enum {
#define DIAGNOSTIC(id, name, meaning) id,
#include "methods/diagnostics.def"
#undef DIAGNOSTIC
    DIAGNOSTIC_COUNT
} Diagnostic;

/** A fitted method, as named matrices, so that one routine saves and loads every kind. A part
 * named "source" (d by k) holds spectra-like sources for figures. */
typedef struct {
    int components;
    double options[METHOD_MAX_OPTIONS];
    bool non_negative;  /* `projection: non-negative`, for methods that MIX */
    GArray *parts;      /* FitPart */
    Matrix diagnostics; /* DIAGNOSTIC_COUNT by components: column k - 1 is about k sources */
} Fit;

typedef struct {
    char *name;
    Matrix values;
    bool borrowed;
} FitPart;

/** Spectra to project. */
typedef struct {
    View spectra; /* d by m. Data is NULL if the fit had no spectra either */
    /* For GRAM_SUFFICES methods, when at hand (else data is NULL): */
    View cross;            /* n by m inner products with the training spectra */
    const double *squares; /* m squared lengths */
} Cases;

typedef struct {
    const char *name;
    const char *title;     /* "convex non-negative matrix factorisation" */
    const char *reference; /* a full citation, for the methods paragraph */
    int version;           /* raise it when results change: journals key on it */
    unsigned traits;
    int iterations;     /* the default; 0 if it does not iterate */
    const char *counts; /* its own default `sources`, or NULL */
    MethodOption options[METHOD_MAX_OPTIONS + 1];
    /** Optional: refuses options that contradict each other. */
    bool (*check)(const double *options, Error *err);
    /** Rough seconds on one core, to deal long tasks first; `plan` calibrates it. */
    double (*cost)(double points, double samples, double k, double iterations);
    /** Adds parts and diagnostics to an empty model. */
    bool (*fit)(const Training *train, int k, Fit *fit, Error *err);
    /** One column of features per case, which never depends on the other cases. `k` is
     * model->components, or any smaller count if NESTED_IN_K. */
    bool (*transform)(const Fit *fit, const Cases *cases, int k, Matrix *features, Error *err);
} Method;

#define METHOD(id) extern const Method method_##id;
#include "methods/methods.def"
#undef METHOD

/** Every method, ending in NULL. */
extern const Method *const methods[];

/** NULL, with the nearest name in the message, if there is none. Letter case is ignored. */
const Method *method_find(const char *name, Error *err);
/** Checks k, runs the method's fit and checks that the model is finite. Empty on failure. */
MUST_USE bool method_fit(const Method *method, const Training *train, int k, Fit *fit, Error *err);
/** train->gram if the caller had it; otherwise computed into `storage`. */
MUST_USE bool training_gram(const Training *train, Matrix *storage, View *gram, Error *err);

/** No parts, and NaN for every diagnostic. */
MUST_USE bool fit_init(Fit *fit, int components, Error *err);
/** Takes the values and leaves `values` empty. */
void fit_put(Fit *fit, const char *name, Matrix *values);
/** The training spectra as a part: borrowed if they are lent, and otherwise copied. */
MUST_USE bool fit_put_spectra(Fit *fit, const char *name, View spectra, bool lent, Error *err);
/** Data is NULL if there is no such part. */
View fit_part(const Fit *fit, const char *name);
/** Records a diagnostic of the model cut to k sources; k = 0 records it for every count. */
void fit_diagnose(Fit *fit, int k, Diagnostic which, double value);
void fit_free(Fit *fit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_free)
