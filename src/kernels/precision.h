/* The type in which a factorisation iterates, and kernels that are compiled for both. */
#pragma once

#include "kernels/isa.h"

typedef enum { PRECISION_DOUBLE, PRECISION_SINGLE } Precision;

static inline ptrdiff_t precision_bytes(Precision precision)
{
    return precision == PRECISION_SINGLE ? sizeof(float) : sizeof(double);
}

/** Values in a cache line, which is also the widest vector. */
static inline ptrdiff_t precision_line(Precision precision)
{
    return precision == PRECISION_SINGLE ? 16 : 8;
}

/* As KERNEL and DISPATCH, for a source that the Makefile lists in TYPED_KERNELS. */
#define TYPED_KERNEL(type, name, parameters)                                                       \
    KERNEL(type, name, parameters);                                                                \
    KERNEL(type, name##_single, parameters)
#define TYPED_DISPATCH(precision, name)                                                            \
    ((precision) == PRECISION_SINGLE ? DISPATCH(name##_single) : DISPATCH(name))
