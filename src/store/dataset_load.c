/* A NetCDF file to a Dataset. Helpers return NetCDF status codes. */
#include <glib/gstdio.h>
#include <netcdf.h>
#include <netcdf_mem.h>

#include "core/matrix.h"
#include "store/dataset.h"
#include "store/hdf5.h"
#include "store/seal.h"

enum { MAX_GROUP_DEPTH = 4 };
/* A variable on a study's grid may be this many times the memory, since most of it may be empty. */
enum { MOST_RAGGEDNESS = 16 };

/* Text attributes only; a number is given as text, and anything else is NULL. */
static char *attribute_text(int group, int id, const char *name)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    double number = 0;
    char *string = NULL;
    if (nc_inq_att(group, id, name, &type, &length))
        return NULL;
    if (type == NC_CHAR) {
        g_autofree char *text = g_try_malloc0(length + 1);
        return !text || nc_get_att_text(group, id, name, text) ? NULL : g_steal_pointer(&text);
    }
    if (length == 1 && type == NC_STRING && !nc_get_att_string(group, id, name, &string)) {
        char *text = g_strdup(string);
        nc_free_string(1, &string);
        return text;
    }
    return length == 1 && !nc_get_att_double(group, id, name, &number)
               ? g_strdup_printf("%.0f", number)
               : NULL;
}

/* The attributes of `variable`, or if that is NULL of the group. */
static void read_attributes(int group, int id, Dataset *dataset, Variable *variable)
{
    char name[NC_MAX_NAME + 1];
    for (int i = 0; nc_inq_attname(group, id, i, name) == NC_NOERR; i++) {
        static const char *const applied[] = {"long_name",    "units",      "missing_value",
                                              "scale_factor", "add_offset", NULL};
        bool own_field = g_strv_contains(applied, name);
        g_autofree char *value = *name == '_' || own_field ? NULL : attribute_text(group, id, name);
        if (value && variable)
            variable_set_attribute(variable, name, value);
        else if (value)
            dataset_set_attribute(dataset, name, value);
    }
}

/* Numbers of another program, or of a type that we never write, are read as doubles. */
static ValueType value_type(nc_type stored, const Dataset *dataset)
{
    bool ours = dataset->parent || *dataset_attribute(dataset, "spectrial_kind");
    return stored == NC_STRING  ? TYPE_TEXT
           : !ours              ? TYPE_DOUBLE
           : stored == NC_FLOAT ? TYPE_FLOAT
           : stored == NC_SHORT ? TYPE_SHORT
           : stored == NC_INT   ? TYPE_INT
                                : TYPE_DOUBLE;
}

static bool attribute_number(int group, int id, const char *name, double *number)
{
    size_t length = 0;
    return !nc_inq_attlen(group, id, name, &length) && length == 1
           && !nc_get_att_double(group, id, name, number);
}

/* The values from element `first` on, that share its first `fixed` indices. */
static int read_range(int group, int id, const Variable *variable, ptrdiff_t first, int fixed,
                      void *values)
{
    size_t start[DATASET_MAX_RANK], count[DATASET_MAX_RANK];
    variable_range(variable, first, fixed, start, count);
    return variable->type == TYPE_DOUBLE ? nc_get_vara_double(group, id, start, count, values)
                                         : nc_get_vara(group, id, start, count, values);
}

static int read_parts(int group, int id, Variable *variable)
{
    g_autofree void *spare = NULL;
    size_t bytes = variable->part_size * value_size(variable->type);
    double held = 0;
    int status = NC_NOERR;
    for (ptrdiff_t first = 0; !status && first < variable->size; first += variable->part_size) {
        if (!spare && dataset_can_hold(held += (double)bytes, &(Error){0}))
            spare = aligned_block(bytes);
        status = spare ? read_range(group, id, variable, first, RAGGED_RANK, spare) : NC_ENOMEM;
        if (!status && !values_are_fill(variable->type, spare, variable->part_size))
            variable->parts[first / variable->part_size] = g_steal_pointer(&spare);
    }
    return status;
}

/* Other programs mark a missing number in their own way, and may store numbers rescaled. */
static int read_numbers(int group, int id, Variable *variable)
{
    static const double usual[] = {[TYPE_DOUBLE] = NC_FILL_DOUBLE,
                                   [TYPE_FLOAT] = NC_FILL_FLOAT,
                                   [TYPE_INT] = NC_FILL_INT,
                                   [TYPE_SHORT] = NC_FILL_SHORT};
    double fill = usual[variable->type], missing = NAN, scale = 1, offset = 0;
    attribute_number(group, id, "_FillValue", &fill);
    attribute_number(group, id, "missing_value", &missing);
    if (variable->type == TYPE_DOUBLE || variable->type == TYPE_FLOAT) {
        attribute_number(group, id, "scale_factor", &scale);
        attribute_number(group, id, "add_offset", &offset);
    }
    bool rescaled = scale != 1 || offset != 0;
    bool ours = (isnan(fill) || (fill == DATASET_NO_INT && variable->type >= TYPE_INT))
                && isnan(missing) && !rescaled;
    int status = variable->parts ? read_parts(group, id, variable)
                                 : read_range(group, id, variable, 0, 0, variable->data);
    for (ptrdiff_t i = 0; !status && !ours && i < variable->size; i++) {
        double value = variable_get(variable, i);
        if (value == fill || value == missing)
            variable_put(variable, i, NAN);
        else if (rescaled)
            variable_put(variable, i, value * scale + offset);
    }
    return status;
}

static int read_texts(int group, int id, Variable *variable)
{
    g_autofree char **texts = g_try_new0(char *, variable->size);
    g_autofree char *fill = attribute_text(group, id, "_FillValue");
    int status = texts ? nc_get_var_string(group, id, texts) : NC_ENOMEM;
    for (ptrdiff_t i = 0; !status && i < variable->size; i++)
        variable_set_text(variable, i, g_strcmp0(texts[i], fill) == 0 ? NULL : texts[i]);
    if (!status)
        nc_free_string(variable->size, texts);
    return status;
}

/* Passes over a variable of a type or rank that we never write. */
static int read_variable(int group, int id, Dataset *dataset)
{
    char name[NC_MAX_NAME + 1], dimension[NC_MAX_NAME + 1];
    int rank = 0, dimensions[DATASET_MAX_RANK];
    nc_type stored = NC_NAT;
    int status = nc_inq_var(group, id, name, &stored, &rank, NULL, NULL);
    if (status || rank > DATASET_MAX_RANK || stored > NC_MAX_ATOMIC_TYPE
        || dataset_find(dataset, name))
        return status;
    if (stored == NC_CHAR) { /* left empty, so that whoever needs it finds it misshapen */
        dataset_add(dataset, name, TYPE_TEXT, "", name, NULL);
        return NC_NOERR;
    }
    ValueType type = value_type(stored, dataset);

    g_autoptr(GString) names = g_string_new(NULL);
    double bytes = (double)value_size(type);
    status = nc_inq_vardimid(group, id, dimensions);
    for (int i = 0; !status && i < rank; i++) {
        size_t length = 0;
        status = nc_inq_dim(group, dimensions[i], dimension, &length);
        const Dimension *known = status ? NULL : dataset_dimension(dataset, dimension);
        if (!known || (size_t)known->length != length || strchr(dimension, ' '))
            return status;
        g_string_append_printf(names, "%s%s", i ? " " : "", dimension);
        bytes *= (double)MAX(length, 1);
    }
    Error unused;
    bool on_grid = g_str_has_prefix(names->str, "problem method ");
    if (status || !dataset_can_hold(on_grid ? bytes / MOST_RAGGEDNESS : bytes, &unused))
        return status ? status : NC_ENOMEM;

    g_autofree char *long_name = attribute_text(group, id, "long_name");
    g_autofree char *units = attribute_text(group, id, "units");
    Variable *variable =
        dataset_reserve(dataset, name, type, names->str, long_name ? long_name : name, units);
    if (!variable || (on_grid && !variable->parts && !dataset_can_hold(bytes, &unused)))
        return NC_ENOMEM;
    read_attributes(group, id, dataset, variable);
    if (!variable->size || (variable->parts && dataset->summary))
        return NC_NOERR;
    return type == TYPE_TEXT ? read_texts(group, id, variable) : read_numbers(group, id, variable);
}

static int read_dimensions(int group, Dataset *dataset)
{
    int count = 0, status = nc_inq_dimids(group, &count, NULL, 0);
    g_autofree int *ids = g_new(int, count + 1);
    if (!status)
        status = nc_inq_dimids(group, NULL, ids, 0);
    for (int i = 0; !status && i < count; i++) {
        char name[NC_MAX_NAME + 1];
        size_t length = 0;
        status = nc_inq_dim(group, ids[i], name, &length);
        /* A group may not hide a dimension: readers index its variables by the parent's. */
        if (!status && (length > G_MAXINT || dataset_dimension(dataset, name)))
            status = NC_EDIMSIZE;
        if (!status)
            dataset_add_dimension(dataset, name, (ptrdiff_t)length);
    }
    return status;
}

static int read_group(int group, Dataset *dataset, int depth)
{
    int variables = 0, groups = 0, status = read_dimensions(group, dataset);
    if (!status)
        status = nc_inq_nvars(group, &variables);
    for (int id = 0; !status && id < variables; id++)
        status = read_variable(group, id, dataset);
    if (status || depth == MAX_GROUP_DEPTH)
        return status;
    status = nc_inq_grps(group, &groups, NULL);
    g_autofree int *ids = g_new(int, groups + 1);
    if (!status)
        status = nc_inq_grps(group, NULL, ids);
    for (int i = 0; !status && i < groups; i++) {
        char name[NC_MAX_NAME + 1];
        status = nc_inq_grpname(ids[i], name);
        if (status)
            break;
        Dataset *child = dataset_add_group(dataset, name);
        read_attributes(ids[i], NC_GLOBAL, child, NULL);
        status = read_group(ids[i], child, depth + 1);
    }
    return status;
}

static bool check_kind(int file, const Dataset *dataset, const char *kind, Error *err)
{
    const char *found = dataset_attribute(dataset, "spectrial_kind");
    gint64 version = g_ascii_strtoll(dataset_attribute(dataset, "format_version"), NULL, 10);
    int id = 0;
    /* Users may build a cohort themselves. */
    if (!*found && g_strcmp0(kind, "cohort") == 0)
        return !nc_inq_varid(file, "intensity", &id)
               || error_set(err, ERROR_INPUT,
                            "a NetCDF file, but not one that spectrial wrote, and without the "
                            "variables intensity(sample, point) and axis(point) of a cohort");
    if (!*found || version < 1)
        return error_set(err, ERROR_INPUT, "a NetCDF file, but not one that spectrial wrote");
    if (kind && strcmp(found, kind) != 0)
        return error_set(err, ERROR_INPUT, "this is a %.40s file, not a %s file", found, kind);
    return version <= DATASET_FORMAT_VERSION
           || error_set(err, ERROR_INPUT,
                        "it has format version %" G_GINT64_FORMAT ", from a newer spectrial "
                        "(%.40s); this one reads up to version %d, so please upgrade",
                        version, dataset_attribute(dataset, "program_version"),
                        DATASET_FORMAT_VERSION);
}

static bool read_image(char *bytes, size_t size, const char *kind, Dataset *dataset, Error *err)
{
    static const char hdf5_signature[] = "\211HDF\r\n\032\n";
    if (size < sizeof hdf5_signature || memcmp(bytes, hdf5_signature, strlen(hdf5_signature)) != 0)
        return error_set(err, ERROR_INPUT, "not a NetCDF-4 file");
    if (seal_is_broken(bytes, size))
        return error_set(err, ERROR_INPUT, "the file is damaged: its checksum does not match");

    hdf5_lock();
    int file = 0, status = nc_open_mem("/image", NC_NOWRITE, size, bytes, &file);
    bool known = true;
    if (!status) {
        read_attributes(file, NC_GLOBAL, dataset, NULL);
        known = check_kind(file, dataset, kind, err);
        status = known ? read_group(file, dataset, 0) : NC_NOERR;
        nc_close(file);
    }
    hdf5_unlock();
    if (status == NC_ENOMEM)
        return error_set(err, ERROR_SYSTEM, "its variables do not fit in memory");
    return status ? error_set(err, ERROR_INPUT, "the file is damaged or cut short (%s)",
                              nc_strerror(status))
                  : known;
}

/* From memory, NetCDF takes no file lock and never reads the path as a URL. A mapping would save
 * the copy, but end the process if the file were cut short meanwhile. */
bool dataset_read(const char *path, const char *kind, Dataset *dataset, Error *err)
{
    GStatBuf status = {0};
    if (g_stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, ERROR_INPUT, "this is a %s, not a %s file",
                         S_ISDIR(status.st_mode) ? "folder" : "pipe or a device",
                         kind ? kind : "NetCDF");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(err, ERROR_INPUT, "cannot be opened: %s", g_strerror(errno));
    g_autofree char *bytes = aligned_block(status.st_size);
    size_t size = bytes ? fread(bytes, 1, status.st_size, file) : 0;
    (void)fclose(file);
    return bytes ? read_image(bytes, size, kind, dataset, err)
                 : error_set(err, ERROR_SYSTEM, "it does not fit in memory");
}

static Dataset *load(const char *path, const char *kind, bool summary, Error *err)
{
    g_autoptr(Dataset) dataset = dataset_new(NULL);
    dataset->summary = summary;
    return dataset_read(path, kind, dataset, err) ? g_steal_pointer(&dataset)
                                                  : error_wrap_null(err, "%s", path);
}

Dataset *dataset_load(const char *path, const char *kind, Error *err)
{
    return load(path, kind, false, err);
}

Dataset *dataset_load_summary(const char *path, const char *kind, Error *err)
{
    return load(path, kind, true, err);
}

bool dataset_check_path(const char *path, Error *err)
{
    g_autofree char *here = g_get_current_dir();
    const char *culprit = strchr(path, '\\') || g_path_is_absolute(path) ? path : here;
    return !strchr(culprit, '\\')
           || error_set(
               err, ERROR_INPUT,
               "NetCDF cannot write to a path with a backslash, as in %s; choose another --out",
               culprit);
}

bool dataset_may_replace(const char *path, const char *kind, Error *err)
{
    GStatBuf status;
    if (!dataset_check_path(path, err))
        return false;
    if (g_stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return true;
    g_autoptr(Dataset) earlier = dataset_load(path, kind, err);
    return (earlier && *dataset_attribute(earlier, "spectrial_kind"))
           || error_set(err, ERROR_INPUT,
                        "%s exists and is not a %s file, so it is left alone; choose another name",
                        path, kind);
}
