#include "workflow/plan.h"
#include "cli/cli.h"

static bool plan(const Invocation *call, Error *err)
{
    g_autofree char *text = plan_study(call->settings, call->monitor, err);
    cli_print(text);
    return text != NULL;
}

const Command command_plan = {
    .name = "plan",
    .usage = "INPUT",
    .summary = "Check the data and the job, and estimate core-hours and memory",
    .traits = TAKES_INPUT,
    .groups = STUDY_GROUPS | GROUP_REPORT | GROUP_RESOURCES | GROUP_SLURM,
    .max_arguments = -1,
    .run = plan,
};
