#include "parallel/team.h"
#include "workflow/arguments.h"

spectrial_team *spectrial_team_join(spectrial_error *err)
{
    err = ERROR_OR_SPARE(err);
    return team_join(err);
}

bool spectrial_team_is_master(const spectrial_team *team)
{
    return team_is_master(team);
}

void spectrial_team_leave(spectrial_team *team)
{
    team_leave(team);
}
