#include "study/outcome.h"

#include <math.h>
#include <string.h>

/* The values follow, padded to a multiple of the head's size. */
typedef struct {
    uint32_t tag, size;
} PartHead;

/* FNV-1a. */
static uint32_t tag_of(const char *name)
{
    uint32_t tag = 2166136261U;
    for (; *name; name++)
        tag = (tag ^ (uint8_t)*name) * 16777619U;
    return tag;
}

static size_t padding(size_t size)
{
    return -size % sizeof(PartHead);
}

void outcome_add(GByteArray *outcome, const char *name, const void *values, size_t size)
{
    g_byte_array_append(outcome, (const guint8 *)&(PartHead){tag_of(name), size}, sizeof(PartHead));
    g_byte_array_append(outcome, values, size);
    g_byte_array_append(outcome, (const guint8 *)&(PartHead){0}, padding(size));
}

void outcome_add_number(GByteArray *outcome, const char *name, double value)
{
    if (!isnan(value))
        outcome_add(outcome, name, &value, sizeof value);
}

void outcome_add_floats(GByteArray *outcome, const char *name, View values)
{
    g_autofree float *floats = g_new(float, values.rows *values.cols);
    for (ptrdiff_t j = 0; floats && j < values.cols; j++)
        for (ptrdiff_t i = 0; i < values.rows; i++)
            floats[j * values.rows + i] = (float)view_column(values, j)[i];
    if (floats)
        outcome_add(outcome, name, floats, sizeof(float) * values.rows * values.cols);
}

void outcome_add_diagnostics(GByteArray *outcome, const double *diagnostics)
{
#define DIAGNOSTIC(id, name, meaning) outcome_add_number(outcome, name, *diagnostics++);
#include "stage/diagnostics.def"
}

void outcome_add_cell(GByteArray *outcome, GByteArray *cell, const char *failure)
{
    if (failure)
        outcome_add(g_byte_array_set_size(cell, 0), PART_FAILURE, failure, strlen(failure));
    outcome_add(outcome, PART_CELL, cell->data, cell->len);
    g_byte_array_set_size(cell, 0);
}

Outcome outcome_take(Outcome *rest, const char *name)
{
    for (uint32_t tag = tag_of(name); rest->size >= sizeof(PartHead);) {
        const PartHead *head = rest->bytes;
        size_t length = sizeof *head + head->size + padding(head->size);
        if (length > rest->size)
            break;
        *rest = (Outcome){(const char *)head + length, rest->size - length};
        if (head->tag == tag)
            return (Outcome){head + 1, head->size};
    }
    return (Outcome){0};
}

double outcome_number(Outcome outcome, const char *name)
{
    Outcome part = outcome_part(outcome, name);
    return part.size == sizeof(double) ? *(const double *)part.bytes : NAN;
}

/* In format 1, each cell was these parts in this order, each after its size alone. Names with
 * spaces between them stand for a double each. */
static const char *const format_1_parts[] = {
    PART_FAILURE,
    ("test_ber train_ber ber_share inner_ber negatives_changed unharmonised feature_count lda_rank "
     "lda_floored"),
    ("reconstruction_error violation sparsity dead_components iterations_run converged "
     "graph_components neighbours_used duplicates bandwidth_doublings"),
    "train_metrics",
    "test_metrics",
    "predicted",
    "log_odds",
    "permuted",
    "source",
    "coefficient",
    "lda_plane"};

static void convert_format_1(const char *bytes, size_t size, GByteArray *outcome)
{
    g_autoptr(GByteArray) cell = g_byte_array_new();
    uint32_t length = 0;
    for (size_t p = 0; size >= sizeof length; p = (p + 1) % G_N_ELEMENTS(format_1_parts)) {
        memcpy(&length, bytes, sizeof length);
        if (length > size - sizeof length)
            return;
        g_auto(GStrv) names = g_strsplit(format_1_parts[p], " ", -1);
        for (size_t i = 0, each = length / g_strv_length(names); length && names[i]; i++)
            outcome_add(cell, names[i], bytes + sizeof length + i * each, each);
        if (p + 1 == G_N_ELEMENTS(format_1_parts))
            outcome_add_cell(outcome, cell, NULL);
        bytes += sizeof length + length;
        size -= sizeof length + length;
    }
}

GByteArray *outcome_copy(const void *bytes, size_t size)
{
    GByteArray *copy = g_byte_array_sized_new(size);
    uint32_t tag = tag_of(PART_CELL);
    if (size >= sizeof tag && memcmp(bytes, &tag, sizeof tag) == 0)
        return g_byte_array_append(copy, bytes, size);
    convert_format_1(bytes, size, copy);
    return copy;
}
