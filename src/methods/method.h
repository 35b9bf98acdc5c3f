/* The table of methods. */
#pragma once

#include "stage/stage.h"

typedef Stage Method;

#define METHOD(id) extern const Method method_##id;
#include "methods/methods.def"
#undef METHOD

/** Every method, ending in NULL. */
extern const Method *const methods[];

/** NULL, with the nearest name in the message, if there is none. Letter case is ignored. */
const Method *method_find(const char *name, Error *err);
/** Checks each k, runs the method and checks that the results are finite. The fits start empty, and
 * all stay so if one fails. Only a method with `fit_together` takes several orders; they share
 * their passes, and each gets the bits that it would have alone. */
MUST_USE bool method_fit(const Method *method, const Training *train, const FitOrder *orders,
                         int count, Error *err);
/** Only the method's own work, on fits that are initialised. */
MUST_USE bool method_run(const Method *method, const Training *train, const FitOrder *orders,
                         int count, Error *err);

static inline const char *method_count_noun(const Method *method)
{
    return method->count_noun ? method->count_noun : "source";
}

static inline int method_largest_count(const Method *method, ptrdiff_t points, ptrdiff_t samples)
{
    return (int)(method->count_noun ? points : MIN(points, samples));
}

/** Otherwise its `source_count` is 0. */
static inline bool method_has_count(const Method *method)
{
    return *method_count_noun(method);
}
