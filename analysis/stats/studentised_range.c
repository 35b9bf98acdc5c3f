/* Both integrands are smooth and vanish at both ends, where the trapezoid rule converges
 * geometrically (Trefethen and Weideman 2014). */
#include "analysis/stats/studentised_range.h"

#include <gsl/gsl_chebyshev.h>
#include <gsl/gsl_sf_gamma.h>
#include <math.h>

/* The log of the range's tail is a Chebyshev series on each unit interval up to PIECES. Beyond, two
 * pairs of groups so rarely both differ that much that the sum over pairs is exact to rounding. */
enum { PIECES = 18, ORDER = 11 };

/* The distribution of the largest value is sampled at LOWEST_Z + i / Z_STEPS. */
enum { LOWEST_Z = -7, Z_STEPS = 8, Z_SPAN = 15 * Z_STEPS, Z_POINTS = (15 + PIECES / 2) * Z_STEPS };

typedef struct {
    int groups;
    double below[Z_POINTS];   /* the normal distribution function */
    double largest[Z_POINTS]; /* the density of the largest value, times the step */
    gsl_cheb_series *pieces[PIECES];
    double critical_df, critical; /* the latest critical value */
} RangeTable;

struct RangeTables {
    GHashTable *by_groups;
};

static double normal_below(double z)
{
    return erfc(-z * M_SQRT1_2) / 2;
}

static double z_at(int i)
{
    return LOWEST_Z + (double)i / Z_STEPS;
}

/* Given the largest value z, the range exceeds w unless all the others lie above z - w. */
static double integrate_log_tail(double w, void *context)
{
    const RangeTable *table = context;
    int first = (int)(w / 2 * Z_STEPS);
    double sum = 0;

    for (int i = first; i < first + Z_SPAN; i++) {
        double outside = normal_below(z_at(i) - w) / table->below[i];

        sum -= table->largest[i] * expm1((table->groups - 1) * log1p(-outside));
    }
    return log(sum);
}

static RangeTable *table_new(int groups)
{
    RangeTable *table = g_new0(RangeTable, 1);
    gsl_function function = {integrate_log_tail, table};

    table->groups = groups;
    for (int i = 0; i < Z_POINTS; i++) {
        double z = z_at(i), density = exp(-z * z / 2) / sqrt(2 * M_PI);

        table->below[i] = normal_below(z);
        table->largest[i] = groups * density * pow(table->below[i], groups - 1) / Z_STEPS;
    }
    for (int i = 0; i < PIECES; i++) {
        table->pieces[i] = gsl_cheb_alloc(ORDER);
        gsl_cheb_init(table->pieces[i], &function, i, i + 1);
    }
    return table;
}

static void table_free(void *data)
{
    RangeTable *table = data;

    for (int i = 0; i < PIECES; i++)
        gsl_cheb_free(table->pieces[i]);
    g_free(table);
}

RangeTables *range_tables_new(void)
{
    RangeTables *tables = g_new(RangeTables, 1);

    tables->by_groups = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, table_free);
    return tables;
}

void range_tables_free(RangeTables *tables)
{
    if (tables)
        g_hash_table_unref(tables->by_groups);
    g_free(tables);
}

static RangeTable *table_for(RangeTables *tables, int groups)
{
    RangeTable *table = g_hash_table_lookup(tables->by_groups, &groups);

    if (!table) {
        table = table_new(groups);
        g_hash_table_insert(tables->by_groups, &table->groups, table);
    }
    return table;
}

static double log_tail(const RangeTable *table, double w)
{
    if (w < PIECES)
        return gsl_cheb_eval(table->pieces[(int)w], w);
    return log(table->groups * (table->groups - 1.0) / 2 * erfc(w / 2));
}

/* Integrates over u = ln s, s being the estimated deviation over the true one, outwards from near
 * the integrand's peak. The step resolves both the density of u and the fall of the range's tail.
 */
double studentised_range_tail(RangeTables *tables, int groups, double df, double q)
{
    const RangeTable *table = table_for(tables, groups);
    double step = 0.7 / sqrt(2 * df + 10 + 16 * log(groups) * log(groups));
    double constant = M_LN2 + df / 2 * (log(df / 2) - 1) - gsl_sf_lngamma(df / 2);
    double peak = -log(hypot(1, q / sqrt(2 * df))), sum = 0;

    for (int side = -1; side <= 1; side += 2)
        for (int i = side > 0;; i++) {
            double u = peak + side * i * step, s = exp(u);
            double term = exp(constant + df * (u - (s * s - 1) / 2) + log_tail(table, q * s));

            sum += term;
            if (!(term > 1e-14 * sum))
                break;
        }
    return fmin(1, sum * step);
}

double studentised_range_critical(RangeTables *tables, int groups, double df)
{
    RangeTable *table = table_for(tables, groups);
    double low = 2, high = 256; /* two groups with endless df; any number of groups with one */

    if (table->critical_df == df)
        return table->critical;
    while (high - low > 1e-12 * high) {
        double middle = sqrt(low * high);

        *(studentised_range_tail(tables, groups, df, middle) > 0.05 ? &low : &high) = middle;
    }
    table->critical_df = df;
    return table->critical = high;
}
