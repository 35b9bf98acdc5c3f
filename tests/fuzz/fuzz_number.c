/* Whatever number_scan accepts, the C library reads as the same bits. */
#include <math.h>

#include "io/cells.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    double value = 0;
    const char *end = number_scan(text, text + size, '.', &value);
    if (end) {
        g_autofree char *copy = g_strdelimit(g_strndup(text, end - text), "dD", 'e');
        double expected = g_ascii_strtod(copy, NULL);
        g_assert(value == expected && !signbit(value) == !signbit(expected));
    }
    g_assert(!cell_number((Bytes){text, size}, ',', true, &value) || isfinite(value));
    return 0;
}
