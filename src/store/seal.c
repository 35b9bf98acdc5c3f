#include "store/seal.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

#define MARK "spectrial crc32 "
enum { MARK_LENGTH = sizeof MARK - 1, SEAL_LENGTH = MARK_LENGTH + 8 };

static char *seal_of(const char *bytes, size_t size)
{
    return g_strdup_printf(MARK "%08x", libdeflate_crc32(0, bytes, size));
}

bool seal_append(const char *path, Error *err)
{
    GError *cause = NULL;
    g_autoptr(GMappedFile) image = g_mapped_file_new(path, FALSE, &cause);
    if (!image) {
        error_take(err, ERROR_SYSTEM, cause);
        return false;
    }
    g_autofree char *seal =
        seal_of(g_mapped_file_get_contents(image), g_mapped_file_get_length(image));
    FILE *file = fopen(path, "abe");
    bool written = file && fputs(seal, file) >= 0;
    return (file && fclose(file) == 0 && written)
           || error_set(err, ERROR_SYSTEM, "%s", g_strerror(errno));
}

/* Where HDF5's own data end, as the superblock says; its layout depends on its version. */
static guint64 hdf5_end(const char *bytes, size_t size)
{
    guint64 end = 0;
    size_t version = (guchar)bytes[8], place = version < 2 ? 40 + 4 * version : 28;
    if (place + sizeof end <= size)
        memcpy(&end, bytes + place, sizeof end);
    return GUINT64_FROM_LE(end);
}

bool seal_is_broken(const char *bytes, size_t size)
{
    if (size < SEAL_LENGTH)
        return false;
    /* The room for a seal shows that there was one, whatever has become of its bytes. */
    size_t start = size - SEAL_LENGTH;
    if (hdf5_end(bytes, size) != start && memcmp(bytes + start, MARK, MARK_LENGTH) != 0)
        return false;
    g_autofree char *seal = seal_of(bytes, start);
    return memcmp(bytes + start, seal, SEAL_LENGTH) != 0;
}
