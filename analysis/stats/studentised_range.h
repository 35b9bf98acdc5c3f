/* The studentised range distribution, behind Tukey's test. */
#pragma once

#include <glib.h>

/** Tables of the range of normal samples, built for each number of groups at its first use. They
 * turn Tukey's double integral into a single one. Not for sharing between threads. */
typedef struct RangeTables RangeTables;

RangeTables *range_tables_new(void);
void range_tables_free(RangeTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RangeTables, range_tables_free)

/** P(Q > q) for at least two groups and df >= 1, with small relative error however small it is. */
double studentised_range_tail(RangeTables *tables, int groups, double df, double q);
/** The q whose tail is 0.05. */
double studentised_range_critical(RangeTables *tables, int groups, double df);
