#include "import/read_ahead.h"

#include <stdio.h>
#include <sys/stat.h>

#include "formats/format.h"

enum { MAX_THREADS = 8, FILES_PER_THREAD = 4, SMALL_BYTES = 4 << 20 };

typedef struct {
    GArray *parts;
    const Settings *settings;
    const Monitor *monitor;
    gint next, given_up;
} Work;

/* A pipe could not be read a second time, and HDF5 prints to the terminal on a new thread. */
static bool suits_a_thread(const char *path)
{
    struct stat status;
    bool small =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= SMALL_BYTES;
    FILE *file = small ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[4];
    size_t size = fread(start, 1, sizeof start, file);
    (void)fclose(file);
    return !bytes_start_with((Bytes){start, size}, "\x89HDF");
}

static gpointer read_small_files(gpointer user)
{
    Work *work = user;
    Error unused;
    while (!g_atomic_int_get(&work->given_up)) {
        guint i = (guint)g_atomic_int_add(&work->next, 1);
        if (i >= work->parts->len)
            break;
        Part *part = &g_array_index(work->parts, Part, i);
        if (!monitor_continue(work->monitor, &unused)
            || (suits_a_thread(part->path)
                && !part_read(part, work->settings, work->monitor, &unused))) {
            part_free(part);
            g_atomic_int_set(&work->given_up, true);
        }
    }
    return NULL;
}

GArray *read_ahead(const GPtrArray *paths, const GPtrArray *names, const Settings *settings,
                   const Monitor *monitor)
{
    Work work = {g_array_new(FALSE, FALSE, sizeof(Part)), settings, monitor, 0, false};
    g_array_set_clear_func(work.parts, (GDestroyNotify)part_free);
    for (guint i = 0; i < paths->len; i++)
        g_array_append_vals(work.parts, &(Part){.path = paths->pdata[i], .name = names->pdata[i]},
                            1);

    int worthwhile = (int)MIN(paths->len / FILES_PER_THREAD, MAX_THREADS);
    int threads = MIN(format_threads(settings), worthwhile);
    GThread *helpers[MAX_THREADS] = {0};
    for (int i = 1; i < threads; i++)
        helpers[i] = g_thread_try_new("files", read_small_files, &work, NULL);
    if (threads > 1)
        read_small_files(&work);
    for (int i = 1; i < threads; i++)
        if (helpers[i])
            g_thread_join(helpers[i]);
    return work.parts;
}
