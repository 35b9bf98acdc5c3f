/* Cutting work into tiles whose sums stay in registers. For sources in this folder only. */
#pragma once

#include "kernels/block.h"
#include "kernels/vec.h"

INLINE Real *column_of(Block b, ptrdiff_t j)
{
    return (Real *)b.data + j * b.stride;
}

/* The factor columns that one tile takes, and the most vectors or columns in its other direction.
 */
enum { TILE_RANK = VEC_REGISTERS == 32 ? 8 : 6, TILE_SPAN = 5 };

/** The span that leaves a register for each sum, each operand along the span, and one across. */
INLINE int tile_span(int rank, int most)
{
    return MIN((VEC_REGISTERS - 1) / (rank + 1), most);
}

/** The size of the next tile: `most`, except that the last two share evenly, as a thin one stalls.
 */
INLINE int tile_size(ptrdiff_t left, int most)
{
    return (int)(left <= most ? left : left < 2 * most ? (left + 1) / 2 : most);
}

#define TILE_CASE(n, most, call, ...)                                                              \
    case n:                                                                                        \
        if ((n) <= (most))                                                                         \
            call(n, __VA_ARGS__);                                                                  \
        break;

/** Runs call(size, ...) with `size`, from 1 to `most` (at most 8), as a constant, so that the loops
 * over it unroll and the sums become registers. */
#define WITH_CONSTANT(size, most, ...)                                                             \
    switch (size) {                                                                                \
        TILE_CASE(1, most, __VA_ARGS__)                                                            \
        TILE_CASE(2, most, __VA_ARGS__)                                                            \
        TILE_CASE(3, most, __VA_ARGS__)                                                            \
        TILE_CASE(4, most, __VA_ARGS__)                                                            \
        TILE_CASE(5, most, __VA_ARGS__)                                                            \
        TILE_CASE(6, most, __VA_ARGS__)                                                            \
        TILE_CASE(7, most, __VA_ARGS__)                                                            \
        TILE_CASE(8, most, __VA_ARGS__)                                                            \
    default:                                                                                       \
        __builtin_unreachable();                                                                   \
    }

#define RANK_FUNCTION(n, name, most, parameters, ...)                                              \
    static void name##_##n parameters                                                              \
    {                                                                                              \
        ASSUME((n) <= (most));                                                                     \
        if (fetch.next)                                                                            \
            name(n, fetch, __VA_ARGS__);                                                           \
        else                                                                                       \
            name(n, NO_FETCH, __VA_ARGS__);                                                        \
    }

/** Defines name_for[rank], functions of `parameters` that run name(rank, fetch, ...) with the rank
 * constant, and with no trace of an empty `fetch`. In one function for all, GCC spills registers.
 */
#define PER_RANK(name, most, parameters, ...)                                                      \
    RANK_FUNCTION(1, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(2, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(3, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(4, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(5, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(6, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(7, name, most, parameters, __VA_ARGS__)                                          \
    RANK_FUNCTION(8, name, most, parameters, __VA_ARGS__)                                          \
    static __typeof__(name##_1) *const name##_for[] = {                                            \
        NULL, name##_1, name##_2, name##_3, name##_4, name##_5, name##_6, name##_7, name##_8};

/** Spares the compiler the sizes that never occur. */
#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())

/** Moves a pointer out of the compiler's sight. Left alone, GCC keeps a pointer for each column of
 * a tile, runs out of integer registers and reloads them in the inner loop. */
#define ADVANCE(pointer, by) __asm__("" : "=r"(pointer) : "0"((pointer) + (by)))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is being declared */
#define EACH(index, count) UNROLL for (int index = 0; index < (count); index++)

/* A sanitizer would take minutes to instrument every size, so it checks the same loops rolled. */
#ifdef __SANITIZE_ADDRESS__
#undef UNROLL
#define UNROLL
#undef WITH_CONSTANT
#define WITH_CONSTANT(size, most, call, ...) call(size, __VA_ARGS__);
#endif
