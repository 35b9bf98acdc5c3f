/* MS-Numpress (Teleman et al. 2014): three ways to pack rounded values. */
#pragma once

#include "io/source.h"

typedef enum { NUMPRESS_NONE, NUMPRESS_LINEAR, NUMPRESS_PIC, NUMPRESS_SLOF } Numpress;

/** Writes exactly `count` finite values. No method packs more than two into a byte. */
MUST_USE bool numpress_decode(Numpress method, Bytes packed, ptrdiff_t count, double *values,
                              Error *err);
