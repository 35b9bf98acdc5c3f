/* A Dataset to NetCDF-4. Helpers return NetCDF status codes. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <netcdf.h>
#include <string.h>
#include <unistd.h>

#include "store/dataset.h"
#include "store/hdf5.h"
#include "store/seal.h"
#include "store/staged.h"

enum { CHUNKED_FROM_BYTES = 1 << 20, CHUNK_BYTES = 1 << 16, OVERHEAD_BYTES = 2048 };

static const nc_type file_types[] = {[TYPE_DOUBLE] = NC_DOUBLE,
                                     [TYPE_FLOAT] = NC_FLOAT,
                                     [TYPE_INT] = NC_INT,
                                     [TYPE_SHORT] = NC_SHORT,
                                     [TYPE_TEXT] = NC_STRING};

static const void *fill_value(ValueType type)
{
    static const double no_double = NAN;
    static const float no_float = NAN;
    static const int32_t no_int = DATASET_NO_INT; /* every byte alike, so also a short */
    return type == TYPE_DOUBLE  ? (const void *)&no_double
           : type == TYPE_FLOAT ? (const void *)&no_float
                                : &no_int;
}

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
    size_t size = value_size(variable->type);
    const char *bytes = (const char *)variable->data + first * size;
    return memcmp(bytes, fill_value(variable->type), size) == 0
           && memcmp(bytes, bytes + size, (count - 1) * size) == 0;
}

/* A grid is often ragged, and chunks that hold only the fill value take no room on disk. Returns
 * the elements per chunk, or 0 if the variable is better stored whole. */
static ptrdiff_t plan_chunks(const Variable *variable, size_t *chunk)
{
    size_t size = value_size(variable->type);
    if (variable->type == TYPE_TEXT || variable->size * size < CHUNKED_FROM_BYTES)
        return 0;
    ptrdiff_t elements = 1, unset = 0;
    for (int i = variable->rank - 1; i >= 0; i--) {
        chunk[i] = elements * size < CHUNK_BYTES ? variable->shape[i] : 1;
        elements *= (ptrdiff_t)chunk[i];
    }
    for (ptrdiff_t first = 0; first < variable->size; first += elements)
        unset += is_unset(variable, first, elements) ? elements : 0;
    return unset * 8 > variable->size && elements * size < G_MAXINT32 ? elements : 0;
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
    size_t chunk[DATASET_MAX_RANK];
    for (int i = 0; !status && i < variable->rank; i++)
        status = nc_inq_dimid(group, variable->dimensions[i], &dimensions[i]);
    nc_type type = file_types[variable->type];
    if (!status)
        status = nc_def_var(group, variable->name, type, variable->rank, dimensions, &id);
    if (!status && plan_chunks(variable, chunk))
        status = nc_def_var_chunking(group, id, NC_CHUNKED, chunk);
    /* A fill value on an integer coordinate would make xarray turn it into reals. */
    bool coordinate = variable->rank == 1 && strcmp(variable->name, variable->dimensions[0]) == 0;
    if (!status && type == NC_STRING)
        status = forgo_text_fill(group, id);
    else if (!status && !coordinate)
        status = nc_put_att(group, id, "_FillValue", type, 1, fill_value(variable->type));
    if (!status)
        status = put_text(group, id, "long_name", variable->long_name);
    if (!status)
        status = put_text(group, id, "units", variable->units);
    return status ? status : put_attributes(group, id, variable->attributes);
}

static int define_group(int group, const Dataset *dataset)
{
    int status = put_attributes(group, NC_GLOBAL, dataset->attributes), id = 0;
    for (guint i = 0; !status && i < dataset->dimensions->len; i++) {
        const Dimension *dimension = dataset->dimensions->pdata[i];
        status = nc_def_dim(group, dimension->name, dimension->length, &id);
    }
    for (guint i = 0; !status && i < dataset->variables->len; i++)
        status = define_variable(group, dataset->variables->pdata[i]);
    for (guint i = 0; !status && i < dataset->groups->len; i++) {
        const Dataset *child = dataset->groups->pdata[i];
        status = nc_def_grp(group, child->name, &id);
        if (!status)
            status = define_group(id, child);
    }
    return status;
}

static int write_variable(int group, int id, const Variable *variable)
{
    size_t chunk[DATASET_MAX_RANK], start[DATASET_MAX_RANK];
    ptrdiff_t elements = plan_chunks(variable, chunk);
    if (!elements)
        return variable->size ? nc_put_var(group, id, variable->data) : NC_NOERR;
    int status = NC_NOERR;
    for (ptrdiff_t first = 0; !status && first < variable->size; first += elements) {
        for (ptrdiff_t i = variable->rank - 1, rest = first; i >= 0; rest /= variable->shape[i--])
            start[i] = rest % variable->shape[i];
        if (!is_unset(variable, first, elements))
            status = nc_put_vara(group, id, start, chunk,
                                 (const char *)variable->data + first * value_size(variable->type));
    }
    return status;
}

static int write_group(int group, const Dataset *dataset)
{
    int status = NC_NOERR, id = 0;
    for (guint i = 0; !status && i < dataset->variables->len; i++)
        status = write_variable(group, (int)i, dataset->variables->pdata[i]);
    for (guint i = 0; !status && i < dataset->groups->len; i++) {
        const Dataset *child = dataset->groups->pdata[i];
        status = nc_inq_ncid(group, child->name, &id);
        if (!status)
            status = write_group(id, child);
    }
    return status;
}

static off_t estimate_bytes(const Dataset *dataset)
{
    off_t bytes = OVERHEAD_BYTES;
    for (guint i = 0; i < dataset->variables->len; i++) {
        const Variable *variable = dataset->variables->pdata[i];
        bytes += OVERHEAD_BYTES + variable->size * (off_t)value_size(variable->type);
        for (ptrdiff_t j = 0; variable->type == TYPE_TEXT && j < variable->size; j++)
            bytes += (off_t)strlen(variable->texts[j]) + 32;
    }
    for (guint i = 0; i < dataset->groups->len; i++)
        bytes += estimate_bytes(dataset->groups->pdata[i]);
    return bytes;
}

/* HDF5 neither explains nor survives a full disk, so ask for the room first. Returns an errno. */
static int check_room(const char *path, off_t bytes)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int cause = fallocate(fd, 0, 0, bytes) ? errno : 0;
    close(fd);
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? cause : 0;
}

static int write_file(const char *path, const Dataset *dataset)
{
    int file = 0, status = nc_create(path, NC_NETCDF4 | NC_CLOBBER, &file);
    if (status)
        return status;
    status = define_group(file, dataset);
    if (!status)
        status = nc_enddef(file);
    if (!status)
        status = write_group(file, dataset);
    int closed = nc_close(file);
    return status ? status : closed;
}

bool dataset_save(const Dataset *dataset, const char *path, Error *err)
{
    g_auto(Staged) file = {0};
    if (!staged_open(path, &file, err))
        return false;
    int status = check_room(file.temporary, estimate_bytes(dataset));
    hdf5_lock();
    if (!status)
        status = write_file(file.temporary, dataset);
    hdf5_unlock();
    if (status) /* nc_strerror also knows errno values */
        return error_set(err, ERROR_SYSTEM, "cannot write %s: %s", path, nc_strerror(status));
    return (seal_append(file.temporary, err) || error_wrap(err, "cannot write %s", path))
           && staged_commit(&file, err);
}
