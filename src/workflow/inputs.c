#include "workflow/inputs.h"

#include "import/read.h"
#include "study/study.h"

static Cohort *given_or_read(const Settings *settings, const Cohort *given, const Monitor *monitor,
                             Error *err)
{
    bool wrapped = given && !given->storage.data;
    if (!wrapped || (isnan(settings->range.low) && !settings->points && !is_binned(settings)))
        return study_cohort(settings, given, monitor, err);
    g_autoptr(Cohort) shaped = cohort_reshape(given, settings, NULL, err);
    return shaped ? study_cohort(settings, shaped, monitor, err) : NULL;
}

bool inputs_open(Team *team, const Settings *settings, const Cohort *cohort, const Monitor *monitor,
                 Inputs *inputs, Error *err)
{
    if (!share_begin(team, err))
        return false;
    bool master = team_is_master(team);
    if (master)
        inputs->shared.cohort = given_or_read(settings, cohort, monitor, err);
    if (!team_agree(team, !master || inputs->shared.cohort, err))
        return false;
    inputs->settings = share_settings(team, settings, err);
    return inputs->settings != NULL;
}

void inputs_free(Inputs *inputs)
{
    shared_cohort_free(&inputs->shared);
    g_clear_pointer(&inputs->settings, settings_free);
}
