#include "store/dataset.h"

#include <unistd.h>

#include "core/text.h"

static void dimension_free(gpointer item)
{
    g_free(((Dimension *)item)->name);
    g_free(item);
}

static void variable_free(gpointer item)
{
    Variable *variable = item;
    variable_free_values(variable);
    g_free(variable->name);
    g_free(variable->long_name);
    g_free(variable->units);
    g_ptr_array_unref(variable->attributes);
    g_free(variable);
}

Dataset *dataset_new(const char *kind)
{
    Dataset *dataset = g_new0(Dataset, 1);
    dataset->dimensions = g_ptr_array_new_with_free_func(dimension_free);
    dataset->variables = g_ptr_array_new_with_free_func(variable_free);
    dataset->groups = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_free);
    dataset->attributes = g_ptr_array_new_with_free_func(g_free);
    if (kind) {
        dataset_set_attribute(dataset, "spectrial_kind", kind);
        dataset_set_attribute(dataset, "format_version", text_exact(DATASET_FORMAT_VERSION).text);
        dataset_set_attribute(dataset, "program_version", SPECTRIAL_VERSION);
    }
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    if (!dataset)
        return;
    g_ptr_array_unref(dataset->groups);
    g_ptr_array_unref(dataset->variables);
    g_ptr_array_unref(dataset->dimensions);
    g_ptr_array_unref(dataset->attributes);
    g_free(dataset->name);
    g_free(dataset);
}

/* Dimensions, variables and groups all begin with their name. */
static gpointer find_named(const GPtrArray *items, const char *name)
{
    for (guint i = 0; i < items->len; i++)
        if (strcmp(*(char **)items->pdata[i], name) == 0)
            return items->pdata[i];
    return NULL;
}

Dataset *dataset_add_group(Dataset *parent, const char *name)
{
    g_ptr_array_remove(parent->groups, find_named(parent->groups, name));
    Dataset *group = dataset_new(NULL);
    group->name = g_strdup(name);
    group->parent = parent;
    g_ptr_array_add(parent->groups, group);
    return group;
}

const Dataset *dataset_group(const Dataset *parent, const char *name)
{
    return find_named(parent->groups, name);
}

void dataset_add_dimension(Dataset *dataset, const char *name, ptrdiff_t length)
{
    assert(!find_named(dataset->dimensions, name));
    Dimension dimension = {g_strdup(name), length};
    g_ptr_array_add(dataset->dimensions, g_memdup2(&dimension, sizeof dimension));
}

const Dimension *dataset_dimension(const Dataset *dataset, const char *name)
{
    const Dimension *found = NULL;
    for (; dataset && !found; dataset = dataset->parent)
        found = find_named(dataset->dimensions, name);
    return found;
}

ptrdiff_t dataset_length(const Dataset *dataset, const char *dimension)
{
    const Dimension *found = dataset_dimension(dataset, dimension);
    return found ? found->length : 0;
}

/* A variable with its shape and no values yet. */
static Variable *declare(Dataset *dataset, const char *name, ValueType type, const char *dimensions,
                         const char *long_name, const char *units)
{
    assert(!dataset_find(dataset, name));
    Variable *variable = g_new0(Variable, 1);
    *variable = (Variable){.name = g_strdup(name),
                           .long_name = g_strdup(long_name),
                           .units = g_strdup(units && *units ? units : "1"),
                           .type = type,
                           .size = 1,
                           .attributes = g_ptr_array_new_with_free_func(g_free)};
    g_auto(GStrv) names = g_strsplit(dimensions, " ", -1);
    for (; names[variable->rank]; variable->rank++) {
        const Dimension *dimension = dataset_dimension(dataset, names[variable->rank]);
        if (!dimension || variable->rank == DATASET_MAX_RANK)
            g_error("variable %s: wrong dimensions '%s'", name, dimensions);
        variable->dimensions[variable->rank] = dimension->name;
        variable->shape[variable->rank] = dimension->length;
        variable->size *= dimension->length;
    }
    g_ptr_array_add(dataset->variables, variable);
    return variable;
}

Variable *dataset_reserve(Dataset *dataset, const char *name, ValueType type,
                          const char *dimensions, const char *long_name, const char *units)
{
    Variable *variable = declare(dataset, name, type, dimensions, long_name, units);
    return variable_reserve(variable) ? variable : NULL;
}

Variable *dataset_add(Dataset *dataset, const char *name, ValueType type, const char *dimensions,
                      const char *long_name, const char *units)
{
    Variable *variable = dataset_reserve(dataset, name, type, dimensions, long_name, units);
    if (!variable)
        g_error("not enough memory for the variable %s", name);
    if (type != TYPE_TEXT && !variable->parts)
        values_fill(type, variable->data, variable->size);
    return variable;
}

Variable *dataset_borrow(Dataset *dataset, const char *name, const double *values,
                         const char *dimensions, const char *long_name, const char *units)
{
    Variable *variable = declare(dataset, name, TYPE_DOUBLE, dimensions, long_name, units);
    variable->doubles = (double *)values;
    variable->borrowed = true;
    return variable;
}

void dataset_add_text_coordinate(Dataset *dataset, const char *name, const char *const *labels,
                                 ptrdiff_t count, const char *long_name)
{
    dataset_add_dimension(dataset, name, count);
    Variable *variable = dataset_add(dataset, name, TYPE_TEXT, name, long_name, NULL);
    for (ptrdiff_t i = 0; i < count; i++)
        variable_set_text(variable, i, labels[i]);
}

void dataset_add_int_coordinate(Dataset *dataset, const char *name, const int *labels,
                                ptrdiff_t count, const char *long_name)
{
    dataset_add_dimension(dataset, name, count);
    Variable *variable = dataset_add(dataset, name, TYPE_INT, name, long_name, NULL);
    for (ptrdiff_t i = 0; i < count; i++)
        variable->ints[i] = labels ? labels[i] : (int32_t)i;
}

bool dataset_can_hold(double bytes, Error *err)
{
    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    /* Untouched, the block costs nothing, yet it meets any limit on the process. */
    g_autofree void *probe = bytes < installed ? g_try_malloc((size_t)bytes + 1) : NULL;
    return probe
           || error_set(err, ERROR_SYSTEM, "%.1f GB of memory are needed, more than can be had",
                        bytes / 1e9);
}

Variable *dataset_find(const Dataset *dataset, const char *name)
{
    return find_named(dataset->variables, name);
}

const Variable *dataset_need(const Dataset *dataset, const char *name, ValueType type,
                             const char *dimensions, Error *err)
{
    const Variable *variable = dataset ? dataset_find(dataset, name) : NULL;
    g_auto(GStrv) names = g_strsplit(dimensions, " ", -1);
    bool fits = variable && variable->type == type && (guint)variable->rank == g_strv_length(names);
    for (int i = 0; fits && i < variable->rank; i++)
        fits = strcmp(variable->dimensions[i], names[i]) == 0;
    if (!fits)
        error_record(err, ERROR_INPUT, "the variable %s(%s) is %s", name, dimensions,
                     variable ? "of another type or shape" : "missing");
    return fits ? variable : NULL;
}

/* Where the attribute's value is kept, or NULL. */
static char **attribute_slot(const GPtrArray *attributes, const char *name)
{
    for (guint i = 0; i < attributes->len; i += 2)
        if (strcmp(attributes->pdata[i], name) == 0)
            return (char **)&attributes->pdata[i + 1];
    return NULL;
}

static void attribute_set(GPtrArray *attributes, const char *name, const char *value)
{
    char **slot = attribute_slot(attributes, name), *copy = g_utf8_make_valid(value, -1);
    if (slot) {
        g_free(*slot);
        *slot = copy;
    } else {
        g_ptr_array_add(attributes, g_strdup(name));
        g_ptr_array_add(attributes, copy);
    }
}

void dataset_set_attribute(Dataset *dataset, const char *name, const char *value)
{
    attribute_set(dataset->attributes, name, value);
}

const char *dataset_attribute(const Dataset *dataset, const char *name)
{
    char **slot = attribute_slot(dataset->attributes, name);
    return slot ? *slot : "";
}

bool dataset_is_simulated(const Dataset *dataset)
{
    return strcmp(dataset_attribute(dataset, "simulated"), "yes") == 0;
}

void dataset_inherit_attributes(Dataset *dataset, const Dataset *from)
{
    for (guint i = 0; i < from->attributes->len; i += 2)
        if (!attribute_slot(dataset->attributes, from->attributes->pdata[i]))
            attribute_set(dataset->attributes, from->attributes->pdata[i],
                          from->attributes->pdata[i + 1]);
}

void variable_set_attribute(Variable *variable, const char *name, const char *value)
{
    attribute_set(variable->attributes, name, value);
}

const char *variable_attribute(const Variable *variable, const char *name)
{
    char **slot = attribute_slot(variable->attributes, name);
    return slot ? *slot : "";
}
