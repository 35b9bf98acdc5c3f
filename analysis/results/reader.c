#include "analysis/results/reader.h"

const Variable *read_needed(Reader reader, const char *name, ValueType type, const char *dimensions)
{
    Error later;
    return dataset_need(reader.dataset, name, type, dimensions,
                        reader.fault->code == SPECTRIAL_OK ? reader.fault : &later);
}

const Variable *read_optional(Reader reader, const char *name, ValueType type,
                              const char *dimensions)
{
    return dataset_find(reader.dataset, name) ? read_needed(reader, name, type, dimensions) : NULL;
}

Interval interval_of(const Dataset *dataset, const char *name)
{
    g_autofree char *low = g_strconcat(name, "_low", NULL),
                    *high = g_strconcat(name, "_high", NULL);
    return (Interval){dataset_find(dataset, name), dataset_find(dataset, low),
                      dataset_find(dataset, high)};
}

Interval read_interval(Reader reader, const char *name, const char *dimensions)
{
    g_autofree char *low = g_strconcat(name, "_low", NULL);
    g_autofree char *high = g_strconcat(name, "_high", NULL);
    const Variable *value = read_reals(reader, name, dimensions);
    return (Interval){value, read_reals(reader, low, dimensions),
                      read_reals(reader, high, dimensions)};
}

/* -1 where there is no such element. */
static ptrdiff_t offset_of(const Variable *variable, const Place *place)
{
    ptrdiff_t offset = variable ? 0 : -1;
    for (int d = 0; variable && d < variable->rank; d++) {
        if (place->index[d] < 0 || place->index[d] >= variable->shape[d])
            return -1;
        offset = offset * variable->shape[d] + place->index[d];
    }
    return offset;
}

static double number_at(const Variable *variable, ptrdiff_t offset)
{
    return offset < 0 ? NAN : variable_get(variable, offset);
}

double variable_number(const Variable *variable, Place place)
{
    return number_at(variable, offset_of(variable, &place));
}

int variable_index(const Variable *variable, Place place)
{
    ptrdiff_t offset = offset_of(variable, &place);
    if (offset < 0)
        return DATASET_NO_INT;
    g_assert(variable->type == TYPE_INT || variable->type == TYPE_SHORT);
    const void *value = variable_values(variable, offset);
    return MAX(DATASET_NO_INT,
               variable->type == TYPE_INT ? *(const int32_t *)value : *(const int16_t *)value);
}

const char *variable_text(const Variable *variable, Place place)
{
    ptrdiff_t offset = offset_of(variable, &place);
    return offset < 0 ? "" : variable->texts[offset];
}

Estimate interval_estimate(Interval interval, Place place)
{
    return (Estimate){variable_number(interval.value, place), variable_number(interval.low, place),
                      variable_number(interval.high, place)};
}

void variable_slice(const Variable *variable, Place place, int dimension, ptrdiff_t count,
                    double *out)
{
    ptrdiff_t start = offset_of(variable, &place), stride = 1;
    ptrdiff_t held = start < 0 ? 0 : variable->shape[dimension] - place.index[dimension];
    for (int d = dimension + 1; held && d < variable->rank; d++)
        stride *= variable->shape[d];
    for (ptrdiff_t i = 0; i < count; i++)
        out[i] = i < held ? number_at(variable, start + i * stride) : NAN;
}

Total total_over(const Variable *variable, Place place, int first, int last)
{
    Total total = {0};
    if (!variable || !variable->size)
        return total;
    for (int d = first; d <= last; d++)
        place.index[d] = 0;
    for (int d = last; d >= first;) {
        double value = variable_number(variable, place);
        total = isnan(value) ? total : (Total){total.sum + value, total.count + 1};
        for (d = last; d >= first && ++place.index[d] == variable->shape[d]; d--)
            place.index[d] = 0;
    }
    return total;
}

double mean_over(const Variable *variable, Place place, int first, int last)
{
    Total total = total_over(variable, place, first, last);
    return total.count ? total.sum / (double)total.count : NAN;
}

Estimate mean_estimate_over(Interval interval, Place place, int first, int last)
{
    return (Estimate){mean_over(interval.value, place, first, last),
                      mean_over(interval.low, place, first, last),
                      mean_over(interval.high, place, first, last)};
}
