/* How far each fold's sources agree with those of the whole problem. */
#include <cblas.h>
#include <math.h>

#include "study/results.h"

/* Pairs the two sets of k sources, closest first, and returns the mean absolute cosine. Dead
 * sources pair last, and count as zero unless both are dead. */
static double match_sources(const float *a, const float *b, int k, int points)
{
    g_autofree double *cosines = g_new(double, (size_t)k *k), *squares = g_new(double, 2 * k);
    for (ptrdiff_t i = 0; i < k; i++) {
        squares[i] = cblas_dsdot(points, a + i * points, 1, a + i * points, 1);
        squares[k + i] = cblas_dsdot(points, b + i * points, 1, b + i * points, 1);
    }
    for (ptrdiff_t i = 0; i < k; i++)
        for (ptrdiff_t j = 0; j < k; j++) {
            double scale = sqrt(squares[i] * squares[k + j]);
            double dot = cblas_dsdot(points, a + i * points, 1, b + j * points, 1);
            cosines[i * k + j] =
                scale > 0 ? fmin(fabs(dot) / scale, 1) : squares[i] == squares[k + j];
        }
    double sum = 0;
    for (int pair = 0; pair < k; pair++) {
        ptrdiff_t best = 0;
        for (ptrdiff_t at = 1; at < (ptrdiff_t)k * k; at++)
            best = cosines[at] > cosines[best] ? at : best;
        sum += cosines[best];
        for (ptrdiff_t i = 0; i < k; i++)
            cosines[best / k * k + i] = cosines[i * k + best % k] = -1;
    }
    return sum / k;
}

void results_add_stability(Results *results)
{
    const Study *study = results->study;
    Variable *stability =
        dataset_add(results->dataset, "source_stability", TYPE_DOUBLE, CELL,
                    "mean absolute cosine to the matching sources of the whole-problem fit", NULL);
    for (guint i = 0; i < results->fold_sources->len; i++) {
        const FoldSources *fold = &g_array_index(results->fold_sources, FoldSources, i);
        Cell cell = fold->cell;
        const float *whole = VALUES_AT(results->source, cell.problem, cell.variant, cell.count);
        if (!isnan(*whole))
            stability->doubles[AT(stability, cell.problem, cell.variant, cell.count, cell.repeat,
                                  cell.fold)] =
                match_sources(fold->values, whole, g_array_index(study->counts, int, cell.count),
                              (int)study->cohort->intensity.rows);
    }
    g_array_set_size(results->fold_sources, 0);
}
