/* The cohort that a study or a model starts from. */
#include "import/patients.h"
#include "import/read.h"
#include "steps/steps.h"
#include "study/study.h"

Cohort *study_cohort(const Settings *settings, const Cohort *given, const Monitor *monitor,
                     Error *err)
{
    g_autoptr(Cohort) cohort =
        given ? cohort_like(given, NULL, cohort_size(given)) : cohort_read(settings, monitor, err);
    if (!cohort)
        return NULL;
    if (given) {
        cohort->intensity = given->intensity; /* borrowed until preprocessing copies it */
        if (!patients_find(cohort, settings, monitor, err))
            return NULL;
    }
    if (!preprocess_cohort(cohort, settings, err))
        return NULL;
    cohort_tell_notes(cohort, 0, monitor);
    if (cohort_size(cohort) == 0) {
        error_record(err, ERROR_INPUT, "every spectrum is all zero, so nothing is left to analyse");
        return NULL;
    }
    return g_steal_pointer(&cohort);
}
