/* For kernels whose results must have the same bits on every instruction set: tasks are keyed by a
 * hash of the preprocessed spectra, and a study may resume on another kind of node. */
#pragma once

#include "kernels/vec.h"

#ifdef __x86_64__
#define KEEP_UNFUSED(product) __asm__("" : "+v"(product))
#else
#define KEEP_UNFUSED(product) __asm__("" : "+w"(product))
#endif

/** a * b, rounded before the compiler can fuse it with an addition. */
INLINE Vec vec_unfused_product(Vec a, Vec b)
{
    Vec product = a * b;
    KEEP_UNFUSED(product);
    return product;
}
