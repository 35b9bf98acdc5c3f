#include "steps/preprocess.h"

#include <math.h>
#include <string.h>

#include "core/text.h"
#include "kernels/filters.h"
#include "kernels/scaling.h"

enum { NAMED_AT_MOST = 50 };

/* Between this and its inverse, squares neither overflow nor lose digits. */
static const double SAFE_MAGNITUDE = 1e100;

static bool is_safe(double largest)
{
    return largest == 0 || (largest <= SAFE_MAGNITUDE && largest >= 1 / SAFE_MAGNITUDE);
}

static void transform(int how, double *x, ptrdiff_t n)
{
    if (how == TRANSFORM_SQRT)
        DISPATCH(signed_sqrt)(x, n);
    for (ptrdiff_t i = 0; how == TRANSFORM_LOG && i < n; i++)
        if (x[i] != 0)
            x[i] = copysign(log1p(fabs(x[i])), x[i]);
}

/* Returns the largest magnitude that x had. */
static double normalise(int how, double *x, ptrdiff_t n)
{
    Magnitudes size = DISPATCH(magnitudes)(x, n);
    double largest = size.largest;
    if (how == NORMALISE_NONE || largest == 0)
        return largest;
    if (!is_safe(largest)) {
        for (ptrdiff_t i = 0; i < n; i++)
            x[i] /= largest;
        size = DISPATCH(magnitudes)(x, n);
    }
    DISPATCH(multiply_by)(x, 1 / (how == NORMALISE_TOTAL ? size.total : sqrt(size.squares)), n);
    return largest;
}

/* Treats one ion mode, or the whole axis. Marks the spectra in which something is left. */
static bool treat_part(const Matrix *all, ptrdiff_t first, ptrdiff_t end, const Settings *settings,
                       bool *filled, Error *err)
{
    ptrdiff_t n = end - first;
    g_auto(Matrix) work = {0};
    if (settings->baseline && !matrix_alloc(&work, MATRIX_ALIGN * n, 2, err))
        return false;
    /* A few spectra at a time stay in the cache through every step. */
    for (ptrdiff_t start = 0; start < all->cols; start += MATRIX_ALIGN) {
        Matrix few = {matrix_column(all, start) + first, n, MIN(MATRIX_ALIGN, all->cols - start),
                      all->stride};
        if (settings->baseline)
            DISPATCH(baseline_subtract)(&few, settings->baseline, &work);
        for (ptrdiff_t j = 0; j < few.cols; j++) {
            transform(settings->transform, matrix_column(&few, j), n);
            double largest = normalise(settings->normalise, matrix_column(&few, j), n);
            if (!isfinite(largest))
                return error_set(err, ERROR_INPUT,
                                 "spectrum %td is too large to hold once its baseline is removed",
                                 start + j + 1);
            if (settings->normalise == NORMALISE_NONE && !is_safe(largest))
                return error_set(err, ERROR_INPUT,
                                 "spectrum %td peaks at %g, too far from 1 to be squared; rescale "
                                 "the intensities, or do not set normalise: none",
                                 start + j + 1, largest);
            filled[start + j] |= largest > 0;
        }
    }
    return true;
}

bool preprocess_spectra(Matrix *spectra, const Axis *axis, const Settings *settings, bool *filled,
                        Error *err)
{
    for (int b = 0; b < axis->block_count; b++) {
        ptrdiff_t start = axis->blocks[b].start;
        if (!treat_part(spectra, start, start + axis_block(axis, b).count, settings, filled, err))
            return false;
    }
    return true;
}

static void leave_out_empty(Cohort *cohort, const bool *filled, bool had_baseline)
{
    g_autofree int *kept = g_new(int, cohort_size(cohort));
    g_autoptr(GPtrArray) empty = g_ptr_array_new_with_free_func(g_free);
    int count = 0;
    for (int j = 0; j < cohort_size(cohort); j++) {
        const char *id = cohort_label(cohort, LABEL_ID, j);
        if (filled[j])
            kept[count++] = j;
        else
            g_ptr_array_add(empty, id ? g_strdup(id) : g_strdup_printf("number %d", j + 1));
    }
    if (empty->len == 0)
        return;
    g_autofree char *names = text_list(empty, NAMED_AT_MOST);
    cohort_note(cohort, names, "Left out %u %s all zero%s", empty->len,
                empty->len == 1 ? "spectrum that is" : "spectra that are",
                had_baseline ? " once the baseline is removed" : "");
    cohort_keep(cohort, kept, count);
}

bool preprocess_cohort(Cohort *cohort, const Settings *settings, Error *err)
{
    if (cohort->intensity.data != cohort->storage.data) {
        g_auto(Matrix) copy = {0};
        if (!matrix_copy(cohort->intensity, &copy, err))
            return false;
        cohort_take_intensity(cohort, &copy);
    }
    g_autofree bool *filled = g_new0(bool, cohort_size(cohort));
    if (!preprocess_spectra(&cohort->storage, &cohort->axis, settings, filled, err))
        return false;
    leave_out_empty(cohort, filled, settings->baseline > 0);
    return true;
}
