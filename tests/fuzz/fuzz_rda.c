#include "instrument.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const jobs[] = {FID_JOBS};
    return fuzz_format(&format_rda, jobs, G_N_ELEMENTS(jobs), data, size);
}
