/* The values of one variable of a Dataset. */
#pragma once

#include "core/base.h"

enum { DATASET_MAX_RANK = 8 };

/** Most of a search's grid of problems, methods and counts is empty. So a variable over the
 * problems, the methods, a third dimension and the samples or points is ragged, if its parts are
 * this large. */
enum { RAGGED_RANK = 3, RAGGED_FROM_BYTES = 1 << 14 };

/** Fill values: NaN for the reals, DATASET_NO_INT for the integers and "" for text. */
typedef enum { TYPE_DOUBLE, TYPE_FLOAT, TYPE_INT, TYPE_SHORT, TYPE_TEXT } ValueType;
enum { DATASET_NO_INT = -1 };

/** Row-major: the last dimension varies fastest. */
typedef struct {
    char *name, *long_name, *units;
    ValueType type;
    int rank;
    const char *dimensions[DATASET_MAX_RANK];
    ptrdiff_t shape[DATASET_MAX_RANK], size;
    union {
        void *data; /* from aligned_block, unless borrowed */
        double *doubles;
        float *floats;
        int32_t *ints;
        int16_t *shorts;
        char **texts; /* never NULL inside; set them with variable_set_text */
    };
    bool borrowed;
    /* A ragged variable has no `data`, but a part for each index of its first RAGGED_RANK
     * dimensions. Parts that were never set are all `unset_part`. */
    void **parts, *unset_part;
    ptrdiff_t part_size;
    GPtrArray *attributes; /* further text attributes: name, value, name, value... */
} Variable;

/** Bytes of one element. */
static inline size_t value_size(ValueType type)
{
    static const size_t sizes[] = {[TYPE_DOUBLE] = sizeof(double),
                                   [TYPE_FLOAT] = sizeof(float),
                                   [TYPE_INT] = sizeof(int32_t),
                                   [TYPE_SHORT] = sizeof(int16_t),
                                   [TYPE_TEXT] = sizeof(char *)};
    return sizes[type];
}

/** The fill value of a numeric type. */
const void *value_fill(ValueType type);
void values_fill(ValueType type, void *values, ptrdiff_t count);
bool values_are_fill(ValueType type, const void *values, ptrdiff_t count);

/** Gives a variable that has its shape room for its values: uninitialised, unless it is ragged or
 * text. False if there is too little memory. */
MUST_USE bool variable_reserve(Variable *variable);
void variable_free_values(Variable *variable);

/** The values from an element on. They run to the end of its part, if it is ragged. */
static inline const void *variable_values(const Variable *variable, ptrdiff_t offset)
{
    size_t size = value_size(variable->type);
    return variable->parts ? (const char *)variable->parts[offset / variable->part_size]
                                 + offset % variable->part_size * size
                           : (const char *)variable->data + offset * size;
}

#define VALUES_AT(variable, ...) variable_values(variable, AT(variable, __VA_ARGS__))

/** The same, to be written. */
void *variable_values_to_set(Variable *variable, ptrdiff_t offset);

void variable_set_text(Variable *variable, ptrdiff_t offset, const char *text);
/** An element of any numeric type; NaN stands for the fill value. */
double variable_get(const Variable *variable, ptrdiff_t offset);
void variable_put(Variable *variable, ptrdiff_t offset, double value);
/** Where an element lies. With fewer indices than dimensions, where that block starts. */
ptrdiff_t variable_offset(const Variable *variable, const ptrdiff_t *indices, size_t count);
#define AT(variable, ...)                                                                          \
    variable_offset(variable, (const ptrdiff_t[]){__VA_ARGS__},                                    \
                    sizeof((const ptrdiff_t[]){__VA_ARGS__}) / sizeof(ptrdiff_t))
/** As NetCDF names it: the block that starts at element `first`, and spans all but the first
 * `fixed` dimensions. The variable must not be empty. */
void variable_range(const Variable *variable, ptrdiff_t first, int fixed, size_t *start,
                    size_t *count);
