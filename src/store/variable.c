#include "store/variable.h"

#include <math.h>
#include <string.h>

#include "core/matrix.h"

/* Shared by every unset text, and never written or freed. */
static char no_text[] = "";

const void *value_fill(ValueType type)
{
    static const double no_double = NAN;
    static const float no_float = NAN;
    static const int32_t no_int = DATASET_NO_INT; /* every byte alike, so also a short */
    return type == TYPE_DOUBLE  ? (const void *)&no_double
           : type == TYPE_FLOAT ? (const void *)&no_float
                                : &no_int;
}

void values_fill(ValueType type, void *values, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; type == TYPE_DOUBLE && i < count; i++)
        ((double *)values)[i] = NAN;
    for (ptrdiff_t i = 0; type == TYPE_FLOAT && i < count; i++)
        ((float *)values)[i] = NAN;
    if (type == TYPE_INT || type == TYPE_SHORT)
        memset(values, DATASET_NO_INT, count * value_size(type));
}

bool values_are_fill(ValueType type, const void *values, ptrdiff_t count)
{
    size_t size = value_size(type);
    return memcmp(values, value_fill(type), size) == 0
           && memcmp(values, (const char *)values + size, (count - 1) * size) == 0;
}

/* The elements of each part; 0 if the variable is not ragged. */
static ptrdiff_t part_size_of(const Variable *variable)
{
    static const char *const grid[] = {"problem", "method"};
    ptrdiff_t size = 1;
    bool long_parts = false;
    for (int i = 0; i < variable->rank; i++) {
        const char *name = variable->dimensions[i];
        if (i < (int)G_N_ELEMENTS(grid) && !g_str_equal(name, grid[i]))
            return 0;
        long_parts |=
            i >= RAGGED_RANK && (g_str_equal(name, "sample") || g_str_equal(name, "point"));
        size *= i < RAGGED_RANK ? 1 : variable->shape[i];
    }
    return long_parts && variable->type != TYPE_TEXT && variable->size
                   && size * value_size(variable->type) >= RAGGED_FROM_BYTES
               ? size
               : 0;
}

bool variable_reserve(Variable *variable)
{
    size_t size = value_size(variable->type);
    variable->part_size = part_size_of(variable);
    if (!variable->part_size) {
        variable->data = aligned_block(variable->size * size);
        for (ptrdiff_t i = 0; variable->type == TYPE_TEXT && variable->data && i < variable->size;
             i++)
            variable->texts[i] = no_text;
        return variable->data;
    }
    ptrdiff_t count = variable->size / variable->part_size;
    variable->unset_part = aligned_block(variable->part_size * size);
    variable->parts = variable->unset_part ? g_try_new(void *, count) : NULL;
    if (!variable->parts)
        return false;
    values_fill(variable->type, variable->unset_part, variable->part_size);
    for (ptrdiff_t p = 0; p < count; p++)
        variable->parts[p] = variable->unset_part;
    return true;
}

void variable_free_values(Variable *variable)
{
    for (ptrdiff_t i = 0; variable->type == TYPE_TEXT && variable->data && i < variable->size; i++)
        variable_set_text(variable, i, NULL);
    for (ptrdiff_t p = 0; variable->parts && p < variable->size / variable->part_size; p++)
        if (variable->parts[p] != variable->unset_part)
            free(variable->parts[p]);
    g_free(variable->parts);
    free(variable->unset_part);
    if (!variable->borrowed)
        free(variable->data);
}

void *variable_values_to_set(Variable *variable, ptrdiff_t offset)
{
    void **part = variable->parts ? &variable->parts[offset / variable->part_size] : NULL;
    if (part && *part == variable->unset_part) {
        *part = aligned_block(variable->part_size * value_size(variable->type));
        if (!*part)
            g_error("not enough memory for the variable %s", variable->name);
        values_fill(variable->type, *part, variable->part_size);
    }
    return (void *)variable_values(variable, offset);
}

void variable_set_text(Variable *variable, ptrdiff_t offset, const char *text)
{
    assert(variable->type == TYPE_TEXT && offset >= 0 && offset < variable->size);
    char *copy = text && *text ? g_utf8_make_valid(text, -1) : no_text;
    if (variable->texts[offset] != no_text)
        g_free(variable->texts[offset]);
    variable->texts[offset] = copy;
}

double variable_get(const Variable *variable, ptrdiff_t offset)
{
    g_assert(variable->type != TYPE_TEXT);
    const void *value = variable_values(variable, offset);
    if (variable->type == TYPE_DOUBLE)
        return *(const double *)value;
    if (variable->type == TYPE_FLOAT)
        return *(const float *)value;
    int whole = variable->type == TYPE_INT ? *(const int32_t *)value : *(const int16_t *)value;
    return whole <= DATASET_NO_INT ? NAN : (double)whole;
}

void variable_put(Variable *variable, ptrdiff_t offset, double value)
{
    g_assert(variable->type != TYPE_TEXT);
    void *to = variable_values_to_set(variable, offset);
    if (variable->type == TYPE_DOUBLE)
        *(double *)to = value;
    else if (variable->type == TYPE_FLOAT)
        *(float *)to = (float)value;
    else if (variable->type == TYPE_INT)
        *(int32_t *)to = isnan(value) ? DATASET_NO_INT : (int32_t)value;
    else
        *(int16_t *)to = (int16_t)(isnan(value) ? DATASET_NO_INT : value);
}

ptrdiff_t variable_offset(const Variable *variable, const ptrdiff_t *indices, size_t count)
{
    assert(count <= (size_t)variable->rank);
    ptrdiff_t offset = 0;
    for (size_t i = 0; i < (size_t)variable->rank; i++) {
        assert(i >= count || (indices[i] >= 0 && indices[i] < variable->shape[i]));
        offset = offset * variable->shape[i] + (i < count ? indices[i] : 0);
    }
    return offset;
}

void variable_range(const Variable *variable, ptrdiff_t first, int fixed, size_t *start,
                    size_t *count)
{
    for (int i = variable->rank - 1; i >= 0; first /= variable->shape[i--]) {
        start[i] = first % variable->shape[i];
        count[i] = i < fixed ? 1 : variable->shape[i];
    }
}
