/* Exponentials and logarithms of vectors. For sources in this folder only. */
#pragma once

#include "kernels/vec.h"

typedef unsigned long long Bits __attribute__((vector_size(VEC_BYTES)));

/** exp(x), with x held to [-700, 700], by a Taylor series of this degree after range reduction:
 * 13 gives full precision and 7 about 1e-8. */
INLINE Vec vec_exp(Vec x, int degree)
{
    const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33, rounder = 0x1.8p52;
    x = vec_min(vec_max(x, vec_fill(-700)), vec_fill(700));
    Vec rounded = x * (1 / G_LN2) + rounder, power = rounded - rounder;
    Vec rest = x - power * ln2_high - power * ln2_low;
    double factorial = 1;
    UNROLL
    for (int i = 2; i <= degree; i++)
        factorial *= i;
    Vec series = vec_fill(1 / factorial);
    UNROLL
    for (int i = degree; i >= 1; i--) {
        factorial /= i;
        series = series * rest + 1 / factorial;
    }
    return (Vec)((Bits)series + ((Bits)rounded << 52));
}

/** ln(x) of positive normal numbers, by this many terms of a series: 10 give full precision and 4
 * about 3e-8. */
INLINE Vec vec_log(Vec x, int terms)
{
    const unsigned long long one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
    Bits exponent = ((Bits)x + (one - root_half)) >> 52;
    Vec mantissa = (Vec)((Bits)x - (exponent << 52) + one); /* within a factor sqrt(2) of 1 */
    Vec power = (Vec)(exponent | (Bits)vec_fill(0x1p52)) - (0x1p52 + 1023);
    Vec t = (mantissa - 1) / (mantissa + 1), u = t * t;
    Vec series = vec_fill(2. / (2 * terms - 1));
    UNROLL
    for (int i = terms - 1; i >= 1; i--)
        series = 2. / (2 * i - 1) + u * series;
    return power * G_LN2 + t * series;
}

enum { FULL_DEGREE = 13, FULL_TERMS = 10 };

/** Below -300 the result is 0, so that products of results stay normal. */
INLINE Vec vec_exp_fully(Vec x)
{
    return vec_where(x >= -300, vec_exp(x, FULL_DEGREE));
}

INLINE Vec vec_log_fully(Vec x)
{
    return vec_log(x, FULL_TERMS);
}
