#include "cli/cli.h"
#include "cli/console.h"
#include "workflow/plan.h"

static bool run(const Invocation *call, Error *err)
{
    g_autofree char *summary = NULL;
    bool ok =
        spectrial_run(call->team, call->settings, NULL, call->out, call->monitor, &summary, err);
    cli_print(summary);
    if (ok)
        console_point_to_report(call->out, call->monitor);
    return ok;
}

const Command command_run = {
    .name = "run",
    .usage = "INPUT --out DIR",
    .summary = "Run the study, or resume it if DIR holds earlier work",
    .traits = TAKES_INPUT | NEEDS_OUT | JOINS_TEAM | STOPS_SAFELY,
    .groups = STUDY_GROUPS | GROUP_REPORT | GROUP_RESOURCES,
    .max_arguments = -1,
    .run = run,
};
