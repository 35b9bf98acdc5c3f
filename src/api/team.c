#include "parallel/team.h"
#include "api/arguments.h"

spectrial_team *spectrial_team_join(spectrial_error *err)
{
    return team_join(err ? err : &(Error){0});
}

bool spectrial_team_is_master(const spectrial_team *team)
{
    return team_is_master(team);
}

bool spectrial_team_agree(spectrial_team *team, bool ok, spectrial_error *err)
{
    return team_agree(team, ok, err ? err : &(Error){.code = ERROR_INPUT});
}

bool spectrial_team_same(spectrial_team *team, const char *text, spectrial_error *err)
{
    return team_same(team, text, err ? err : &(Error){0});
}

void spectrial_team_leave(spectrial_team *team)
{
    team_leave(team);
}
