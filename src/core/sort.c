#include "core/sort.h"

#include <math.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW_KEYS = 200 };
enum { MOST_BINNED = 1 << 20, FULLEST_BIN = 32 };

static void insertion_sort(uint64_t *keys, ptrdiff_t count, int payload_bits)
{
    for (ptrdiff_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        ptrdiff_t j = i;

        for (; j > 0 && keys[j - 1] >> payload_bits > key >> payload_bits; j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, ptrdiff_t count, int shift)
{
    ptrdiff_t starts[DIGITS + 1] = {0};

    for (ptrdiff_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % DIGITS + 1]++;
    for (int digit = 0; digit < DIGITS; digit++)
        starts[digit + 1] += starts[digit];
    for (ptrdiff_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, since qsort would be most of the cost of every rank statistic. */
void sort_keys(uint64_t *keys, ptrdiff_t count, int payload_bits)
{
    if (count <= FEW_KEYS) {
        insertion_sort(keys, count, payload_bits);
        return;
    }
    g_autofree uint64_t *spare = g_new(uint64_t, count);
    uint64_t *from = keys, *to = spare, varying = 0;

    for (ptrdiff_t i = 0; i < count; i++)
        varying |= keys[i] ^ keys[0];
    for (int shift = payload_bits; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        uint64_t *filled = to;

        sort_by_digit(from, to, count, shift);
        to = from;
        from = filled;
    }
    if (from != keys)
        memcpy(keys, from, count * sizeof *keys);
}

/* Equal steps from the least value to the greatest, so that no greater value is in an earlier bin.
 * Values that span no finite range have one bin. */
typedef struct {
    double least, most, per_step;
    int *starts; /* how many values lie in earlier bins */
    int fullest; /* the most values in one bin */
} Bins;

static void bins_free(Bins *bins)
{
    g_free(bins->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bins, bins_free)

static int bin_of(const Bins *bins, double value)
{
    value = value > bins->least ? value : bins->least;
    value = value < bins->most ? value : bins->most;
    return (int)((value - bins->least) * bins->per_step);
}

static Bins bins_of(const double *values, int count, double least, double most, int steps)
{
    double per_step = steps / (most - least);
    Bins bins = isnormal(per_step) ? (Bins){least, most, per_step, NULL, 0} : (Bins){0};

    bins.starts = g_new0(int, steps + 2);
    for (int i = 0; i < count; i++)
        bins.starts[bin_of(&bins, values[i]) + 1]++;
    for (int bin = 0; bin <= steps; bin++) {
        bins.fullest = MAX(bins.fullest, bins.starts[bin + 1]);
        bins.starts[bin + 1] += bins.starts[bin];
    }
    return bins;
}

/* Evenly spread values are nearly in order once they are binned. False for any others. */
static bool sort_by_bins(double *values, int count)
{
    double least = INFINITY, most = -INFINITY, sum = 0;

    for (int i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
        sum += values[i];
    }
    g_auto(Bins) bins = bins_of(values, count, least, most, 4 * count);

    if (isnan(sum) || bins.fullest > FULLEST_BIN)
        return false;
    g_autofree double *own = g_memdup2(values, count * sizeof *values);

    for (int i = 0; i < count; i++)
        values[bins.starts[bin_of(&bins, own[i])]++] = own[i];
    for (int i = 1, j = 1; i < count; j = ++i) {
        double value = values[i];

        for (; j > 0 && values[j - 1] > value; j--)
            values[j] = values[j - 1];
        values[j] = value;
    }
    return true;
}

/* The bits of negative doubles fall as the values rise; flipped like this, all rise with them. */
void sort_reals(double *values, ptrdiff_t count)
{
    if (count <= MOST_BINNED && sort_by_bins(values, (int)count))
        return;
    const uint64_t sign = UINT64_C(1) << 63;
    g_autofree uint64_t *keys = g_memdup2(values, count * sizeof *values);

    for (ptrdiff_t i = 0; i < count; i++)
        keys[i] ^= keys[i] & sign ? UINT64_MAX : sign;
    sort_keys(keys, count, 0);
    for (ptrdiff_t i = 0; i < count; i++) {
        uint64_t bits = keys[i] ^ (keys[i] & sign ? sign : UINT64_MAX);

        memcpy(&values[i], &bits, sizeof bits);
    }
}

int sort_by_label(const int *labels, ptrdiff_t count, int label_count, int *sizes, int *order)
{
    g_autofree int *next = g_new0(int, label_count + 1);

    for (ptrdiff_t j = 0; j < count; j++)
        if (labels[j] >= 0)
            sizes[labels[j]]++;
    for (int c = 0; c < label_count; c++)
        next[c + 1] = next[c] + sizes[c];
    for (int j = 0; j < count; j++)
        if (labels[j] >= 0)
            order[next[labels[j]]++] = j;
    return next[label_count];
}

/* Each search starts at its value's bin, and so needs only the steps of the fullest bin. All the
 * searches halve together, so that none waits for its last comparison. */
int *count_below(const double *sorted, int size, const double *values, int count)
{
    g_auto(Bins) bins =
        bins_of(sorted, size, sorted[0], sorted[size - 1], MAX(2 * size, count / 4));
    int *below = g_new(int, count), last_start = size - bins.fullest;

    for (int i = 0; i < count; i++) {
        int start = bins.starts[bin_of(&bins, values[i])];

        below[i] = MIN(start, last_start);
    }
    for (int left = bins.fullest; left > 0; left /= 2) {
        int half = (left + 1) / 2;

        for (int i = 0; i < count; i++)
            below[i] += half * (sorted[below[i] + half - 1] < values[i]);
    }
    return below;
}

int compare_ints(const void *a, const void *b)
{
    int x = *(const int *)a, y = *(const int *)b;
    return (x > y) - (x < y);
}

int *ints_counting(ptrdiff_t count)
{
    int *ints = g_new(int, count + 1);
    for (int i = 0; i < count; i++)
        ints[i] = i;
    return ints;
}

int *ints_filled(ptrdiff_t count, int value)
{
    int *ints = g_new(int, count + 1);
    for (ptrdiff_t i = 0; i < count; i++)
        ints[i] = value;
    return ints;
}
