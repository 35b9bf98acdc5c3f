#include "store/dataset_write.h"

#include <netcdf.h>
#include <string.h>

enum {
    CHUNKED_FROM_BYTES = 1 << 20,
    CHUNK_BYTES = 1 << 16,
    OVERHEAD_BYTES = 2048,
    CHUNK_INDEX_BYTES = 128
};

static const nc_type file_types[] = {[TYPE_DOUBLE] = NC_DOUBLE,
                                     [TYPE_FLOAT] = NC_FLOAT,
                                     [TYPE_INT] = NC_INT,
                                     [TYPE_SHORT] = NC_SHORT,
                                     [TYPE_TEXT] = NC_STRING};

static int put_text(int group, int id, const char *name, const char *value)
{
    return nc_put_att_text(group, id, name, strlen(value), value);
}

static int put_attributes(int group, int id, const GPtrArray *attributes)
{
    int status = NC_NOERR;
    for (guint i = 0; !status && i < attributes->len; i += 2)
        status = put_text(group, id, attributes->pdata[i], attributes->pdata[i + 1]);
    return status;
}

static bool is_unset(const Variable *variable, ptrdiff_t first, ptrdiff_t count)
{
    return (variable->parts && variable->parts[first / variable->part_size] == variable->unset_part)
           || values_are_fill(variable->type, variable_values(variable, first), count);
}

/* The blocks in which a variable is written: all of it, if `fixed` is 0. */
typedef struct {
    int fixed; /* leading dimensions of which a block has one index */
    ptrdiff_t elements;
    bool chunked;
} Blocks;

/* A grid is often ragged, and chunks that hold only the fill value take no room on disk. */
static Blocks plan_blocks(const Variable *variable)
{
    size_t size = value_size(variable->type);
    Blocks whole = {0, variable->size, false}, blocks = {variable->rank, 1, false};
    if (!variable->parts
        && (variable->type == TYPE_TEXT || variable->size * size < CHUNKED_FROM_BYTES))
        return whole;
    while (blocks.fixed > (variable->parts ? RAGGED_RANK : 0)
           && blocks.elements * size < CHUNK_BYTES)
        blocks.elements *= variable->shape[--blocks.fixed];
    ptrdiff_t unset = 0;
    for (ptrdiff_t first = 0; first < variable->size; first += blocks.elements)
        unset += is_unset(variable, first, blocks.elements) ? blocks.elements : 0;
    blocks.chunked = unset * 8 > variable->size && blocks.elements * size < G_MAXINT32;
    return blocks.chunked || variable->parts ? blocks : whole;
}

/* Unless the fill value is a null string, HDF5 stores a copy of it for each text and then deletes
 * them one by one, which takes far longer than the writing. The attribute itself is not wanted. */
static int forgo_text_fill(int group, int id)
{
    int status = nc_put_att_string(group, id, "_FillValue", 1, (const char *[]){NULL});
    return status ? status : nc_del_att(group, id, "_FillValue");
}

static int define_variable(int group, const Variable *variable)
{
    int id = 0, dimensions[DATASET_MAX_RANK], status = NC_NOERR;
    size_t start[DATASET_MAX_RANK], chunk[DATASET_MAX_RANK];
    Blocks blocks = plan_blocks(variable);
    for (int i = 0; !status && i < variable->rank; i++)
        status = nc_inq_dimid(group, variable->dimensions[i], &dimensions[i]);
    nc_type type = file_types[variable->type];
    if (!status)
        status = nc_def_var(group, variable->name, type, variable->rank, dimensions, &id);
    if (!status && blocks.chunked) {
        variable_range(variable, 0, blocks.fixed, start, chunk);
        status = nc_def_var_chunking(group, id, NC_CHUNKED, chunk);
        /* Each chunk is written once, and whole. */
        status = status ? status : nc_set_var_chunk_cache(group, id, CHUNK_BYTES, 1, 1);
    }
    /* A fill value on an integer coordinate would make xarray turn it into reals. */
    bool coordinate = variable->rank == 1 && strcmp(variable->name, variable->dimensions[0]) == 0;
    if (!status && type == NC_STRING)
        status = forgo_text_fill(group, id);
    else if (!status && !coordinate)
        status = nc_put_att(group, id, "_FillValue", type, 1, value_fill(variable->type));
    if (!status)
        status = put_text(group, id, "long_name", variable->long_name);
    if (!status)
        status = put_text(group, id, "units", variable->units);
    return status ? status : put_attributes(group, id, variable->attributes);
}

static int write_variable(int group, int id, const Variable *variable)
{
    size_t start[DATASET_MAX_RANK], count[DATASET_MAX_RANK];
    Blocks blocks = plan_blocks(variable);
    int status = NC_NOERR;
    for (ptrdiff_t first = 0; !status && first < variable->size; first += blocks.elements) {
        variable_range(variable, first, blocks.fixed, start, count);
        if (!blocks.chunked || !is_unset(variable, first, blocks.elements))
            status = nc_put_vara(group, id, start, count, variable_values(variable, first));
    }
    return status;
}

static int define_group(int group, const Dataset *dataset, guint first)
{
    int dimensions = 0, id = 0, status = nc_inq_ndims(group, &dimensions);
    if (!status)
        status = put_attributes(group, NC_GLOBAL, dataset->attributes);
    for (guint i = dimensions; !status && i < dataset->dimensions->len; i++) {
        const Dimension *dimension = dataset->dimensions->pdata[i];
        status = nc_def_dim(group, dimension->name, dimension->length, &id);
    }
    for (guint i = first; !status && i < dataset->variables->len; i++)
        status = define_variable(group, dataset->variables->pdata[i]);
    for (guint i = 0; !status && i < dataset->groups->len; i++) {
        const Dataset *child = dataset->groups->pdata[i];
        status = nc_def_grp(group, child->name, &id);
        if (!status)
            status = define_group(id, child, 0);
    }
    return status;
}

static int write_group(int group, const Dataset *dataset, guint first)
{
    int id = 0, status = NC_NOERR;
    for (guint i = first; !status && i < dataset->variables->len; i++)
        status = write_variable(group, (int)i, dataset->variables->pdata[i]);
    for (guint i = 0; !status && i < dataset->groups->len; i++) {
        const Dataset *child = dataset->groups->pdata[i];
        status = nc_inq_ncid(group, child->name, &id);
        if (!status)
            status = write_group(id, child, 0);
    }
    return status;
}

/* NetCDF-4 enters and leaves its define mode by itself, as it is called. */
int dataset_write(int file, const Dataset *dataset, guint first)
{
    int status = define_group(file, dataset, first);
    return status ? status : write_group(file, dataset, first);
}

off_t dataset_file_bytes(const Dataset *dataset, guint first)
{
    off_t bytes = OVERHEAD_BYTES;
    for (guint i = first; i < dataset->variables->len; i++) {
        const Variable *variable = dataset->variables->pdata[i];
        Blocks blocks = plan_blocks(variable);
        bytes += OVERHEAD_BYTES;
        for (ptrdiff_t at = 0; at < variable->size; at += blocks.elements)
            if (!blocks.chunked || !is_unset(variable, at, blocks.elements))
                bytes += blocks.elements * (off_t)value_size(variable->type) + CHUNK_INDEX_BYTES;
        for (ptrdiff_t j = 0; variable->type == TYPE_TEXT && j < variable->size; j++)
            bytes += (off_t)strlen(variable->texts[j]) + 32;
    }
    for (guint i = 0; i < dataset->groups->len; i++)
        bytes += dataset_file_bytes(dataset->groups->pdata[i], 0);
    return bytes;
}
