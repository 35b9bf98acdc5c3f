#include "kernels/base64.h"

#include <stdint.h>
#include <string.h>

#include "kernels/vec.h"

/* The AVX-512 build has no byte instructions of its own width. */
enum { BLOCK = MIN(VEC_BYTES, 32) };
typedef signed char Chars __attribute__((vector_size(BLOCK)));
typedef unsigned char Octets __attribute__((vector_size(BLOCK)));
typedef uint32_t Quads __attribute__((vector_size(BLOCK)));
typedef uint64_t Octs __attribute__((vector_size(BLOCK)));

INLINE Chars within(Chars c, signed char low, signed char high)
{
    return (c >= low) & (c <= high);
}

/* Whether a block is all of the alphabet; `step` then takes each character to its value. */
INLINE bool classify(Chars c, Chars *step)
{
    Chars upper = within(c, 'A', 'Z'), lower = within(c, 'a', 'z'), digit = within(c, '0', '9');
    Chars plus = c == '+', slash = c == '/';
    Octs foreign = (Octs) ~(upper | lower | digit | plus | slash);
    uint64_t any = 0;
    UNROLL
    for (int i = 0; i < BLOCK / 8; i++)
        any |= foreign[i];
    *step = (upper & -'A') | (lower & (26 - 'a')) | (digit & (52 - '0')) | (plus & (62 - '+'))
            | (slash & (63 - '/'));
    return !any;
}

size_t PER_ISA(base64_decode_run)(char *text, size_t size)
{
    char *out = text;
    size_t done = 0;
    for (; G_BYTE_ORDER == G_LITTLE_ENDIAN && done + BLOCK <= size; done += BLOCK) {
        Chars c, step;
        memcpy(&c, text + done, BLOCK);
        if (!classify(c, &step))
            break;
        Quads six = (Quads)((Octets)c + (Octets)step);
        /* Four times six bits make the three low bytes of each quad, in the order of the file. */
        Quads three = (six << 2 & 0xfc) | (six >> 12 & 0x03) | (six << 4 & 0xf000)
                      | (six >> 10 & 0x0f00) | (six << 6 & 0xc00000) | (six >> 8 & 0x3f0000);
        Octs joined = ((Octs)three & 0xffffff) | ((Octs)three >> 8 & 0xffffff000000);
        UNROLL
        for (int i = 0; i < BLOCK / 8; i++, out += 6) {
            uint64_t word = joined[i];
            memcpy(out, &word, sizeof word);
        }
    }
    return done;
}
