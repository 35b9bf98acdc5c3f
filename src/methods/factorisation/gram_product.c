#include "methods/factorisation/gram_product.h"

#include <cblas.h>

#include "kernels/skinny.h"

enum { STRIP_HEIGHT = 3 * MATRIX_ALIGN };

static bool cheaper_through_spectra(double points, double samples)
{
    return samples > 2 * points;
}

static bool keep_spectra(GramProduct *g, View spectra, const int *order, int k, Error *err)
{
    g->through_spectra = true;
    return panels_copy(spectra, order, &g->panels, err)
           && matrix_alloc_padded(&g->mixtures, g->panels.height, k, err);
}

bool gram_product_init(GramProduct *g, const Training *train, int k, Error *err)
{
    g_auto(Matrix) storage = {0};
    View gram = {0};
    *g = (GramProduct){.pace.monitor = train->monitor};
    if (cheaper_through_spectra(train->spectra.rows, train->spectra.cols))
        return keep_spectra(g, train->spectra, NULL, k, err);
    return training_gram(train, &storage, &gram, err) && panels_copy(gram, NULL, &g->panels, err);
}

bool gram_product(GramProduct *g, const Matrix *factor, Matrix *product, Error *err)
{
    panels_turn(&g->panels);
    for (ptrdiff_t visited = 0; visited < g->panels.count; visited++) {
        ptrdiff_t p = panels_visit(&g->panels, visited);
        Block panel = panels_block(&g->panels, p);
        Block rows = g->through_spectra ? block_rows(&g->mixtures, 0, panel.rows)
                                        : block_rows(product, p * g->panels.height, panel.rows);
        skinny_combine_panel(
            block_view(panel), view_of(factor),
            panels_ahead(&g->panels, p, g->through_spectra ? FIRST_OF_TWO : ONLY_PRODUCT), rows);
        if (g->through_spectra) {
            skinny_correlate(block_view(panel), block_view(rows),
                             panels_ahead(&g->panels, p, SECOND_OF_TWO),
                             visited ? ACCUMULATE : OVERWRITE, block_of(product));
        }
        if (!pace_continue(&g->pace, panel, factor->cols, err))
            return false;
    }
    return true;
}

void gram_product_free(GramProduct *g)
{
    panels_free(&g->panels);
    matrix_free(&g->mixtures);
}

double gram_product_cost(double points, double samples, double k, double products)
{
    double entries = samples * (cheaper_through_spectra(points, samples) ? 2 * points : samples);
    return 1.5e-11 * points * samples * samples
           + products * (3e-7 + 2e-11 * (entries * (k + 0.5) + 4 * samples * k * (k + 2)));
}

static int count_negatives(const double *values, ptrdiff_t n)
{
    int count = 0;
    for (ptrdiff_t i = 0; i < n; i++)
        count += values[i] < 0;
    return count;
}

static bool has_negatives(View x)
{
    for (ptrdiff_t j = 0; j < x.cols; j++)
        if (count_negatives(view_column(x, j), x.rows))
            return true;
    return false;
}

static int more_negatives_first(const void *a, const void *b, void *counts)
{
    int i = *(const int *)a, j = *(const int *)b;
    const int *count = counts;
    return count[i] != count[j] ? count[j] - count[i] : i - j;
}

static void order_by_negatives(GramParts *g, View gram)
{
    g_autofree int *counts = g_new(int, gram.cols);
    for (ptrdiff_t j = 0; j < gram.cols; j++) {
        counts[j] = count_negatives(view_column(gram, j), gram.rows);
        g->negative_rows += counts[j] > 0;
    }
    qsort_r(g->order, gram.cols, sizeof *g->order, more_negatives_first, counts);
}

/* [sign * G]+ in the new order, from row `first`. */
static void copy_part(View gram, const int *order, ptrdiff_t first, double sign, Block part)
{
    for (ptrdiff_t j = 0; j < part.cols; j++) {
        const double *from = view_column(gram, order[j]);
        for (ptrdiff_t i = 0; i < part.rows; i++)
            block_column(part, j)[i] = MAX(sign * from[order[first + i]], 0);
    }
}

static bool keep_negative_part(GramParts *g, View gram, Error *err)
{
    for (ptrdiff_t first = 0; first < g->negative_rows; first += STRIP_HEIGHT) {
        ptrdiff_t height = MIN(STRIP_HEIGHT, g->negative_rows - first), length = 0;
        for (ptrdiff_t i = first; i < first + height; i++)
            for (ptrdiff_t j = length; j < g->negative_rows; j++)
                if (view_column(gram, g->order[i])[g->order[j]] < 0)
                    length = j + 1;
        Matrix strip = {0};
        if (!matrix_alloc_padded(&strip, height, length, err))
            return false;
        copy_part(gram, g->order, first, -1, block_of(&strip));
        g_array_append_val(g->strips, strip);
    }
    return true;
}

static bool keep_positive_part(GramParts *g, View gram, Error *err)
{
    Panels *panels = &g->rest.panels;
    if (!panels_alloc(panels, gram.rows, gram.cols, err))
        return false;
    for (ptrdiff_t p = 0; p < panels->count; p++)
        copy_part(gram, g->order, p * panels->height, 1, panels_block(panels, p));
    return true;
}

bool gram_parts_init(GramParts *g, const Training *train, int k, Error *err)
{
    View x = train->spectra, gram = {0};
    g_auto(Matrix) storage = {0};
    *g = (GramParts){.order = g_new(int, x.cols),
                     .strips = g_array_new(FALSE, FALSE, sizeof(Matrix)),
                     .rest.pace.monitor = train->monitor};
    for (int j = 0; j < x.cols; j++)
        g->order[j] = j;
    bool through_spectra = cheaper_through_spectra(x.rows, x.cols);
    if (!through_spectra || has_negatives(x)) {
        if (!training_gram(train, &storage, &gram, err))
            return false;
        order_by_negatives(g, gram);
    }
    return keep_negative_part(g, gram, err)
           && (through_spectra ? keep_spectra(&g->rest, x, g->order, k, err)
                               : keep_positive_part(g, gram, err));
}

bool gram_parts_product(GramParts *g, const Matrix *factor, Matrix *positive, Matrix *negative,
                        Error *err)
{
    for (guint s = 0; s < g->strips->len; s++) {
        Block strip = block_of(&g_array_index(g->strips, Matrix, s));
        skinny_combine(NULL, block_view(strip), view_rows(view_of(factor), 0, strip.cols),
                       block_rows(negative, s * STRIP_HEIGHT, strip.rows));
        if (!pace_continue(&g->rest.pace, strip, factor->cols, err))
            return false;
    }
    if (!gram_product(&g->rest, factor, positive, err))
        return false;
    for (ptrdiff_t k = 0; g->rest.through_spectra && k < factor->cols; k++)
        cblas_daxpy((int)g->negative_rows, 1, matrix_column(negative, k), 1,
                    matrix_column(positive, k), 1);
    return true;
}

void gram_parts_free(GramParts *g)
{
    for (guint s = 0; g->strips && s < g->strips->len; s++)
        matrix_free(&g_array_index(g->strips, Matrix, s));
    g_clear_pointer(&g->strips, g_array_unref);
    g_clear_pointer(&g->order, g_free);
    gram_product_free(&g->rest);
}
