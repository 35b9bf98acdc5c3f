/* Tasks that differ only in their count, and gain from sharing their passes over the spectra. */
#include "study/tasks.h"

/* Values that fit a core's share of the cache on a full node, as floats. */
enum { CACHED_VALUES = 1000000 };

/* In the cache there is nothing to gain, and doubles are there to repeat what a release did. */
bool variant_shares_passes(const Design *design, const Variant *variant)
{
    ptrdiff_t points = design_set(design, 0)->spectra.rows;
    return variant->method->fit_together && variant->precision == PRECISION_SINGLE
           && points * design->least_training > CACHED_VALUES;
}

ptrdiff_t study_task_companion(const Study *study, ptrdiff_t index)
{
    const StudyTask *task = study_task(study, index);
    const Design *design = &study->designs[task->problem];
    const Variant *variant = task->configurations->variant;
    if (task->total > 1 || !variant_shares_passes(design, variant))
        return -1;
    int repeats = variant_repeats_alike(study, variant) ? 1 : study->repeats;
    ptrdiff_t next = index + study->settings->whole_fits + (ptrdiff_t)repeats * design->fold_count;
    const StudyTask *other = next < study_task_count(study) ? study_task(study, next) : NULL;
    return other && other->problem == task->problem && other->configurations->variant == variant
                   && other->repeat == task->repeat && other->fold == task->fold
               ? next
               : -1;
}

bool study_tasks_fit(const Study *study, const ptrdiff_t *tasks, int count, const Monitor *monitor,
                     Fit *fits, Error *err)
{
    const StudyTask *first = study_task(study, *tasks);
    const Design *design = &study->designs[first->problem];
    g_autofree int *train = g_new(int, design->problem->size),
                   *test = g_new(int, design->problem->size);
    Request request = task_request(study, first, monitor);
    Rng streams[MOST_SHARING];
    FitOrder orders[MOST_SHARING];
    for (int t = 0; t < count; t++) {
        const StudyTask *task = study_task(study, tasks[t]);
        streams[t] = task_rng(study, task);
        orders[t] = (FitOrder){task->configurations->count, &streams[t], &fits[t]};
    }
    task_split(study, first, train, test);
    return spectrum_set_prepare(request.set, first->configurations->variant->settings, err)
           && pipeline_fit_together(&request, task_fitted(study, first, train), orders, count, err);
}
