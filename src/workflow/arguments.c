#include "workflow/arguments.h"

#include <dlfcn.h>

#include "import/align.h"
#include "import/bin.h"
#include "store/dataset.h"
#include "study/study.h"

void caller_hush_hdf5(void)
{
    /* Looked up, since the HDF5 that matters is whichever one NetCDF links. */
    union {
        void *found;
        int (*call)(int64_t stack, void *printer, void *data);
    } set_printer = {dlsym(RTLD_DEFAULT, "H5Eset_auto2")};
    g_mutex_lock(dataset_hdf5_lock());
    if (set_printer.found)
        set_printer.call(0, NULL, NULL);
    g_mutex_unlock(dataset_hdf5_lock());
}

static bool is_numbered(const Cohort *cohort)
{
    for (ptrdiff_t i = 0; i < cohort->intensity.rows; i++)
        if (cohort->axis[i] != (double)(i + 1))
            return false;
    return true;
}

Cohort *caller_reshape(const Cohort *cohort, const Settings *settings, const Axis *onto, Error *err)
{
    ptrdiff_t last = cohort->intensity.rows - 1;
    Part part = {.cohort = cohort_like(cohort, NULL, cohort_size(cohort)),
                 .path = "the cohort",
                 .name = "the cohort",
                 .numbered = is_numbered(cohort),
                 .sparse = cohort->centroided,
                 .low = MIN(cohort->axis[0], cohort->axis[last]),
                 .high = MAX(cohort->axis[0], cohort->axis[last])};
    g_autoptr(Cohort) moved = cohort_like(cohort, NULL, cohort_size(cohort));
    part.cohort->intensity = cohort->intensity;
    bool ok = bin_cohort(part.cohort, settings, err)
              && (onto ? align_onto(&part, 1, settings, *onto, moved, err)
                       : align_together(&part, 1, settings, moved, err));
    part_free(&part);
    return ok ? g_steal_pointer(&moved) : NULL;
}

Cohort *caller_cohort(const Settings *settings, const Cohort *given, const Monitor *monitor,
                      Error *err)
{
    if (!GIVEN(settings, err))
        return NULL;
    caller_hush_hdf5();
    bool wrapped = given && !given->storage.data;
    if (!wrapped || (isnan(settings->range.low) && !settings->points && !is_binned(settings)))
        return study_cohort(settings, given, monitor, err);
    g_autoptr(Cohort) shaped = caller_reshape(given, settings, NULL, err);
    return shaped ? study_cohort(settings, shaped, monitor, err) : NULL;
}
