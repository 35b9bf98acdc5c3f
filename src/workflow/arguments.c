#include "workflow/arguments.h"

#include <dlfcn.h>

#include "import/read.h"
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

Cohort *caller_cohort(const Settings *settings, const Cohort *given, const Monitor *monitor,
                      Error *err)
{
    if (!GIVEN(settings, err))
        return NULL;
    caller_hush_hdf5();
    bool wrapped = given && !given->storage.data;
    if (!wrapped || (isnan(settings->range.low) && !settings->points && !is_binned(settings)))
        return study_cohort(settings, given, monitor, err);
    g_autoptr(Cohort) shaped = cohort_reshape(given, settings, NULL, err);
    return shaped ? study_cohort(settings, shaped, monitor, err) : NULL;
}
