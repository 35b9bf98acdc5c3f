#include "workflow/inputs.h"

#include "workflow/arguments.h"

bool inputs_open(Team *team, const Settings *settings, const Cohort *cohort, const Monitor *monitor,
                 Inputs *inputs, Error *err)
{
    if (!share_begin(team, err))
        return false;
    bool master = team_is_master(team);
    if (master)
        inputs->shared.cohort = caller_cohort(settings, cohort, monitor, err);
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
