#include "parallel/share.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parallel/team_mpi.h"

/* A cohort without its intensities and columns: shape, whether it is simulated, the axis (its
 * struct, values, names and interned texts), labels, notes and inputs. Texts are byte strings,
 * since a file's name need not be UTF-8. */
#define OUTLINE_TYPE "(xxxbayadaayaayaaaya(ayay)a(ayay))"
#define OUTLINE_FORMAT "(xxxb@ay@ad@aay@aay@aaay@a(ayay)@a(ayay))"

static GBytes *outline_write(const Cohort *cohort)
{
    GVariantBuilder labels, notes, inputs;
    g_variant_builder_init(&labels, G_VARIANT_TYPE("aaay"));
    for (Label label = 0; label < LABEL_COUNT; label++) {
        const GPtrArray *values = cohort->labels[label];
        g_variant_builder_add_value(
            &labels, g_variant_new_bytestring_array(values ? (const char **)values->pdata : NULL,
                                                    values ? values->len : 0));
    }
    g_variant_builder_init(&notes, G_VARIANT_TYPE("a(ayay)"));
    for (guint i = 0; i < cohort->notes->len; i++) {
        const Note *note = &g_array_index(cohort->notes, Note, i);
        g_variant_builder_add(&notes, "(^ay^ay)", note->text, note->detail);
    }
    g_variant_builder_init(&inputs, G_VARIANT_TYPE("a(ayay)"));
    for (guint i = 0; i < cohort->inputs->len; i++) {
        const InputFile *input = &g_array_index(cohort->inputs, InputFile, i);
        g_variant_builder_add(
            &inputs, "(^ay@ay)", input->name,
            g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, &input->sha256, DIGEST_BYTES, 1));
    }
    View shape = cohort->intensity;
    const Axis *axis = &cohort->axis;
    const char *texts[2 + AXIS_MAX_BLOCKS] = {axis->units, axis->nucleus};
    for (int b = 0; b < axis->block_count; b++)
        texts[2 + b] = axis->blocks[b].name;
    g_autoptr(GVariant) outline = g_variant_ref_sink(g_variant_new(
        OUTLINE_FORMAT, (gint64)shape.rows, (gint64)shape.cols, (gint64)shape.stride,
        cohort->simulated, g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, axis, sizeof *axis, 1),
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, axis->values, axis->count, sizeof(double)),
        g_variant_new_bytestring_array((const char **)axis->names, axis->names ? axis->count : 0),
        g_variant_new_bytestring_array(texts, 2 + axis->block_count),
        g_variant_builder_end(&labels), g_variant_builder_end(&notes),
        g_variant_builder_end(&inputs)));
    return g_variant_get_data_as_bytes(outline);
}

static void outline_read_lists(Cohort *cohort, GVariant *labels, GVariant *notes, GVariant *inputs)
{
    for (Label label = 0; label < LABEL_COUNT; label++) {
        g_autofree const char **values = NULL;
        g_variant_get_child(labels, label, "^a&ay", &values);
        for (const char **value = values; *value; value++)
            cohort_add_label(cohort, label, *value);
    }
    for (size_t i = 0; i < g_variant_n_children(notes); i++) {
        const char *text = NULL, *detail = NULL;
        g_variant_get_child(notes, i, "(^&ay^&ay)", &text, &detail);
        cohort_note(cohort, detail, "%s", text);
    }
    for (size_t i = 0; i < g_variant_n_children(inputs); i++) {
        const char *name = NULL;
        g_autoptr(GVariant) sha256 = NULL;
        g_variant_get_child(inputs, i, "(^&ay@ay)", &name, &sha256);
        cohort_add_input(cohort, name, *(const Digest *)g_variant_get_data(sha256));
    }
}

static Cohort *outline_read(GBytes *bytes)
{
    g_autoptr(GVariant) outline =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(OUTLINE_TYPE), bytes, TRUE));
    g_autoptr(GVariant) fields = NULL, values = NULL, names = NULL, texts = NULL;
    g_autoptr(GVariant) labels = NULL, notes = NULL, inputs = NULL;
    gint64 rows = 0, cols = 0, stride = 0;
    gboolean simulated = FALSE;
    g_variant_get(outline, OUTLINE_FORMAT, &rows, &cols, &stride, &simulated, &fields, &values,
                  &names, &texts, &labels, &notes, &inputs);

    Cohort *cohort = cohort_new();
    cohort->intensity = (View){NULL, rows, cols, stride};
    cohort->simulated = simulated;
    Axis *axis = memcpy(&cohort->axis, g_variant_get_data(fields), sizeof *axis);
    g_autofree const char **words = g_variant_get_bytestring_array(texts, NULL);
    axis->values = g_memdup2(g_variant_get_data(values), sizeof(double) * rows);
    axis->names = axis->names ? g_variant_dup_bytestring_array(names, NULL) : NULL;
    axis->units = g_intern_string(words[0]);
    axis->nucleus = g_intern_string(words[1]);
    for (int b = 0; b < axis->block_count; b++)
        axis->blocks[b].name = g_intern_string(words[2 + b]);
    outline_read_lists(cohort, labels, notes, inputs);
    return cohort;
}

/* A node's copy is an anonymous file, which its other ranks open through /proc. Unlike an MPI
 * window it needs no room in /dev/shm, fails cleanly, and goes away with the last rank. */
typedef struct {
    pid_t process;
    int descriptor;
    dev_t device;
    ino_t inode;
} MemoryFile;

static MemoryFile memory_create(size_t size)
{
    int descriptor = memfd_create("spectrial cohort", MFD_CLOEXEC);
    struct stat status = {0};
    if (descriptor >= 0 && (ftruncate(descriptor, (off_t)size) || fstat(descriptor, &status))) {
        close(descriptor);
        descriptor = -1;
    }
    return (MemoryFile){getpid(), descriptor, status.st_dev, status.st_ino};
}

/* Negative if this rank cannot see the file, as when each rank has a container to itself. */
static int memory_open(MemoryFile file)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", (int)file.process, file.descriptor);
    struct stat status;
    bool same =
        stat(path, &status) == 0 && status.st_dev == file.device && status.st_ino == file.inode;
    return same ? open(path, O_RDWR | O_CLOEXEC) : -1;
}

/* `fills` tells whether the memory is this rank's to fill. */
static bool memory_map(Team *team, SharedCohort *shared, bool *fills, Error *err)
{
    int index = 0;
    MPI_Comm_rank(team->node, &index);
    MemoryFile file = index == 0 ? memory_create(shared->size) : (MemoryFile){0};
    team_broadcast_among(team->node, &file, sizeof file);
    int descriptor = index == 0 ? file.descriptor : memory_open(file);
    *fills = index == 0 || descriptor < 0;

    void *memory = mmap(NULL, shared->size, PROT_READ | PROT_WRITE,
                        descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, descriptor, 0);
    bool ok =
        memory != MAP_FAILED
        || error_set(err, ERROR_SYSTEM, "rank %d on %s cannot hold the cohort's %zu bytes: %s",
                     team->rank, g_get_host_name(), shared->size, g_strerror(errno));
    shared->memory = ok ? memory : NULL;
    ok = team_agree(team, ok, err);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

bool share_cohort(Team *team, SharedCohort *shared, Error *err)
{
    if (team_size(team) == 1)
        return true;
    bool master = team_is_master(team), fills = false;
    g_autoptr(GBytes) written = master ? outline_write(shared->cohort) : NULL;
    g_autoptr(GBytes) outline = team_broadcast_bytes(team, written);
    if (!master)
        shared->cohort = outline_read(outline);

    View *intensity = &shared->cohort->intensity;
    shared->size = sizeof(double) * MAX(intensity->stride * intensity->cols, 1);
    if (!memory_map(team, shared, &fills, err))
        return false;
    if (master) {
        Matrix copy = {shared->memory, intensity->rows, intensity->cols, intensity->stride};
        matrix_assign(&copy, *intensity);
        matrix_free(&shared->cohort->storage);
    }
    intensity->data = shared->memory;

    MPI_Comm fillers;
    MPI_Comm_split(team->all, fills ? 0 : MPI_UNDEFINED, team->rank, &fillers);
    if (fills) {
        team_broadcast_among(fillers, shared->memory, shared->size);
        MPI_Comm_free(&fillers);
    }
    mprotect(shared->memory, shared->size, PROT_READ);
    /* No rank reads its node's copy before it is filled. */
    return team_agree(team, true, err);
}
