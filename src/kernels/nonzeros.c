#include "kernels/nonzeros.h"

#include "kernels/vec.h"

typedef float Sources __attribute__((vector_size(NONZERO_SOURCES * sizeof(float)), may_alias));

void PER_ISA(nonzeros_combine)(NonzeroRows x, const Block *turned, const Block *out)
{
    enum { CHAINS = 4 };
    ptrdiff_t stride = turned->stride / NONZERO_SOURCES;
    for (ptrdiff_t first = 0; first < out->cols; first += NONZERO_SOURCES) {
        const Sources *rows = block_at(*turned, first, 0);
        float *to = block_at(*out, 0, first);
        for (ptrdiff_t i = 0; i < out->rows; i++) {
            Sources sums[CHAINS] = {0};
            const Nonzero *e = x.entries + x.start[i], *end = x.entries + x.start[i + 1];
            for (; end - e >= CHAINS; e += CHAINS) {
                UNROLL
                for (int c = 0; c < CHAINS; c++)
                    sums[c] += e[c].value * rows[e[c].column * stride];
            }
            for (; e < end; e++)
                sums[0] += e->value * rows[e->column * stride];
            Sources sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            for (ptrdiff_t k = 0; k < MIN(NONZERO_SOURCES, out->cols - first); k++)
                to[i + k * out->stride] = sum[k];
        }
    }
}

void PER_ISA(nonzeros_correlate)(NonzeroRows x, const Block *factor, const Block *turned)
{
    Block f = *factor;
    ptrdiff_t stride = turned->stride / NONZERO_SOURCES;
    for (ptrdiff_t first = 0; first < f.cols; first += NONZERO_SOURCES) {
        Sources *rows = block_at(*turned, first, 0);
        const float *from = block_at(f, 0, first);
        for (ptrdiff_t i = 0; i < f.rows; i++) {
            Sources row = {0};
            UNROLL
            for (int k = 0; k < NONZERO_SOURCES; k++)
                row[k] = first + k < f.cols ? from[i + k * f.stride] : 0;
            const Nonzero *e = x.entries + x.start[i], *end = x.entries + x.start[i + 1];
            _Pragma("GCC unroll 4") for (; e < end; e++) rows[e->column * stride] += e->value * row;
        }
    }
}
