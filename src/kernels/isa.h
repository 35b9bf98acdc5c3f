/* Run-time choice among the builds of each kernel. */
#pragma once

#include "core/error.h"

typedef enum { ISA_BASE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

/** The widest instruction set of this processor. */
Isa isa_widest(void);
/** The widest, or the narrower one that SPECTRIAL_ISA names. */
__attribute__((const)) Isa isa_active(void);
const char *isa_name(Isa isa);
/** Refuses a SPECTRIAL_ISA that is unknown or that this processor lacks. */
MUST_USE bool isa_check(Error *err);

/* A header declares KERNEL(double, dot, (const double *x, const double *y, ptrdiff_t n)), the
 * source defines PER_ISA(dot), and callers write DISPATCH(dot)(x, y, n). */
#define KERNEL(type, name, parameters)                                                             \
    type name##_base parameters;                                                                   \
    type name##_avx2 parameters;                                                                   \
    type name##_avx512 parameters

#ifdef __x86_64__
#define DISPATCH(name)                                                                             \
    (isa_active() == ISA_AVX512 ? name##_avx512                                                    \
     : isa_active() == ISA_AVX2 ? name##_avx2                                                      \
                                : name##_base)
#else
#define DISPATCH(name) name##_base
#endif
