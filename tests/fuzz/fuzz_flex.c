#include "file_set.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_file_set("acqu", "fid", data, size);
}
