#include "pipeline/spectrum_set.h"

#include "kernels/cross.h"
#include "linalg/conditioning.h"
#include "steps/steps.h"

SpectrumSet spectrum_set(const Settings *settings, const Cohort *cohort, const int *members,
                         int size, const Factor *sites)
{
    SpectrumSet set = {.spectra = cohort->intensity,
                       .treated = steps_on_loading(settings),
                       .axis = &cohort->axis,
                       .members = size < cohort_size(cohort) ? members : NULL,
                       .size = size,
                       .sites = sites->codes,
                       .site_count = sites->count,
                       .cancels = !gram_resolves(cohort->intensity)};
    /* With many more spectra than points, it would cost more than it saves. */
    set.shares_gram = size <= 2 * cohort->intensity.rows && !set.cancels;

    return set;
}

void spectrum_set_free(SpectrumSet *set)
{

    matrix_free(&set->own);
    matrix_free(&set->gram);
}

bool spectrum_set_prepare(SpectrumSet *set, const Settings *recipe, Error *err)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&set->lock);
    int first = set->treated, end = steps_first_learning(recipe, first);
    while (first < end && steps[first]->use(recipe) == STEP_OFF)
        first++;
    if (first == end)
        return true;
    g_auto(Subset) all = subset_of(set, NULL);
    if (!subset_fetch(set, &all, err)
        || !(all.copy.data || matrix_copy(set->spectra, &all.copy, err))
        || !steps_treat(recipe, first, end, set->axis, 0, &all.copy, NULL, err))
        return false;
    set->own = matrix_steal(&all.copy);
    set->spectra = view_of(&set->own);
    set->members = NULL;
    set->treated = end;
    set->shares_gram = set->size <= 2 * set->spectra.rows && gram_resolves(set->spectra);
    return true;
}

bool spectrum_set_gram(SpectrumSet *set, const Monitor *monitor, View *gram, Error *err)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&set->lock);
    if (!set->gram.data) {
        g_auto(Subset) all = subset_of(set, NULL);
        g_auto(Matrix) products = {0};
        if (!subset_fetch(set, &all, err)
            || !cross(all.cases.spectra, all.cases.spectra, NULL, monitor, &products, err))
            return false;
        set->gram = matrix_steal(&products);
    }
    *gram = view_of(&set->gram);
    return true;
}

Subset subset_of(const SpectrumSet *set, const int *labels)
{
    Subset subset = {.members = g_new(int, set->size),
                     .labels = g_new(int, set->size),
                     .sites = g_new(int, set->size)};
    for (int i = 0; i < set->size; i++)
        if (!labels || labels[i] >= 0) {
            subset.labels[subset.count] = labels ? labels[i] : 0;
            subset.sites[subset.count] = set->sites ? set->sites[i] : -1;
            subset.members[subset.count++] = i;
        }
    subset.cases = (Cases){.spectra = {NULL, set->spectra.rows, subset.count, 0},
                           .axis = set->axis,
                           .sites = subset.sites};
    return subset;
}

bool subset_fetch(const SpectrumSet *set, Subset *subset, Error *err)
{
    subset->cases.spectra = set->spectra;
    if (subset->count == set->spectra.cols)
        return true;
    g_autofree int *columns = g_new(int, subset->count);
    for (int j = 0; j < subset->count; j++)
        columns[j] = set->members ? set->members[subset->members[j]] : subset->members[j];
    bool ok = matrix_gather(set->spectra, columns, subset->count, &subset->copy, err);
    subset->cases.spectra = view_of(&subset->copy);
    return ok;
}

void subset_free(Subset *subset)
{
    matrix_free(&subset->copy);
    g_free(subset->members);
    g_free(subset->labels);
    g_free(subset->sites);
}

bool gram_block(View gram, const int *rows, int row_count, const int *columns, int column_count,
                Matrix *block, Error *err)
{
    if (!matrix_alloc_unset(block, row_count, column_count, err))
        return false;
    for (int j = 0; j < column_count; j++) {
        const double *from = view_column(gram, columns[j]);
        double *to = matrix_column(block, j);
        for (int i = 0; i < row_count; i++)
            to[i] = from[rows[i]];
    }
    return true;
}
