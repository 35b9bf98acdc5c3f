#include "workflow/analyse.h"

#include "analysis/study/peaks.h"
#include "analysis/study/study_statistics.h"

bool analyse_results(const Study *study, const Cohort *cohort, Dataset *results, Error *err)
{
    g_autofree int *columns = g_new0(int, cohort_size(cohort));
    View spectra;
    if (!statistics_add(results, err))
        return false;
    for (int p = 0; p < dataset_length(results, "problem"); p++)
        if (!study_problem_spectra(study, p, &spectra, columns, err)
            || !peaks_add(results, p, spectra, columns, &cohort->axis, err))
            return false;
    return true;
}
