/* What the fuzzers of file sets share. The input is the header, a NUL, and then the data file. */
#pragma once

#include <glib/gstdio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/part.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *folder, *paths[2];

static void remove_files(void)
{
    for (int i = 0; i < 2; i++)
        (void)g_remove(paths[i]);
    (void)g_rmdir(folder);
}

static inline void write_file(const char *path, const uint8_t *data, size_t size)
{
    FILE *file = fopen(path, "wbe");
    g_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static inline int fuzz_file_set(const char *header, const char *companion, const uint8_t *data,
                                size_t size)
{
    static const char *const jobs[] = {"threads: 1", "{threads: 1, bin-width: 1, range: 90..1100}",
                                       "{threads: 1, polarity: negative, scan-window: 2}"};
    if (!folder) {
        folder = g_dir_make_tmp("fuzz-XXXXXX", NULL);
        paths[0] = g_build_filename(folder, header, NULL);
        paths[1] = g_build_filename(folder, companion, NULL);
        g_assert(atexit(remove_files) == 0);
    }
    const uint8_t *end = data + size, *split = memchr(data, 0, size);
    write_file(paths[0], data, split ? (size_t)(split - data) : size);
    write_file(paths[1], split ? split + 1 : end, split ? (size_t)(end - split - 1) : 0);

    Error err = {0};
    const char *job = jobs[size % G_N_ELEMENTS(jobs)];
    g_autoptr(Settings) settings = settings_new();
    g_assert(settings_parse(settings, job, strlen(job), "job.yaml", &err));
    Part part = {.path = paths[0], .name = "input"};
    if (!part_read(&part, settings, NULL, &err))
        g_assert(*err.message);
    else if (cohort_size(part.cohort) > 0)
        g_assert(part.cohort->axis.count == part.cohort->intensity.rows);
    part_free(&part);
    return 0;
}
