#include <stdio.h>
#include <sys/wait.h>

#include "cli/cli.h"
#include "store/folder.h"
#include "workflow/batch_script.h"
#include "workflow/plan.h"

#define SCRIPT_NAME "spectrial.sbatch"
enum { FLAG_DRY_RUN, FLAG_WAIT };
enum { JOB_REFUSED_INPUT = 2, JOB_RESUMABLE = 75 };

/* Its output passes through unless `output` takes it. A program that a signal ended has status 1.
 */
static bool run_program(char **words, char **output, int *status, Error *err)
{
    GError *cause = NULL;
    fflush(stdout);
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, output, NULL, status,
                      &cause)) {
        error_take(err, ERROR_SYSTEM, cause);
        return error_wrap(err, "submit needs Slurm (without it, use run)");
    }
    *status = WIFEXITED(*status) ? WEXITSTATUS(*status) : 1;
    return true;
}

/* A job that waits to start or to restart holds no lock, and is easily taken for dead. */
static bool check_not_queued(const char *folder, Error *err)
{
    g_autofree char *name = batch_job_name(folder), *jobs = NULL;
    const char *words[] = {"squeue", "--noheader", "--format=%i", "--name", name, NULL};
    int status = 0;
    if (!run_program((char **)words, &jobs, &status, err))
        return false;
    return !*g_strstrip(jobs)
           || error_set(err, ERROR_INPUT,
                        "job %s is already queued or running for %s; wait for it, or scancel it",
                        jobs, folder);
}

static bool save_script(const char *path, const char *script, const Monitor *monitor, Error *err)
{
    g_autoptr(Folder) folder = folder_open(path, FOR_STUDY, monitor, err);
    return folder && folder_save_text(folder, SCRIPT_NAME, script, err);
}

/* The named options are repeated as arguments, since SBATCH_ variables outrank a script's. */
static bool queue(const Settings *settings, const char *folder, bool waits, int *status, Error *err)
{
    g_autofree char *script = g_build_filename(folder, SCRIPT_NAME, NULL);
    g_auto(GStrv) options = batch_named_options(settings);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "sbatch");
    g_strv_builder_addv(builder, (const char **)options);
    if (waits)
        g_strv_builder_add(builder, "--wait");
    g_strv_builder_add(builder, script);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return run_program(words, NULL, status, err);
}

static bool tell_outcome(const Invocation *call, int status, Error *err)
{
    if (!call->flags[FLAG_WAIT]) {
        if (status != 0)
            return error_set(err, ERROR_SYSTEM, "sbatch did not accept the job");
        monitor_note(call->monitor, "Its log, slurm-JOB.out, and its results will be in %s",
                     call->out);
        return true;
    }
    if (status != 0)
        return error_set(err,
                         status == JOB_RESUMABLE       ? ERROR_STOPPED
                         : status == JOB_REFUSED_INPUT ? ERROR_INPUT
                                                       : ERROR_SYSTEM,
                         "sbatch ended with status %d; if the job ran, its log is in %s, and "
                         "submitting again resumes it",
                         status, call->out);
    monitor_note(call->monitor, "The job has finished; its results and its log are in %s",
                 call->out);
    return true;
}

static bool submit(const Invocation *call, Error *err)
{
    GError *cause = NULL;
    g_autofree char *program = g_file_read_link("/proc/self/exe", &cause);
    if (!program)
        return error_take(err, ERROR_SYSTEM, cause);
    g_autofree char *folder = g_canonicalize_filename(call->out, NULL);
    g_autofree char *script = batch_script(call->settings, program, folder, err);
    g_autofree char *plan = script ? plan_study(call->settings, call->monitor, err) : NULL;
    if (!plan)
        return false;
    if (call->flags[FLAG_DRY_RUN]) {
        cli_print(script);
        return true;
    }
    cli_print(plan);
    int status = 0;
    return check_not_queued(folder, err) && save_script(folder, script, call->monitor, err)
           && queue(call->settings, folder, call->flags[FLAG_WAIT] != NULL, &status, err)
           && tell_outcome(call, status, err);
}

const Command command_submit = {
    .name = "submit",
    .usage = "INPUT --out DIR",
    .summary = "Check the study as plan does, then queue it on Slurm",
    .traits = TAKES_INPUT | NEEDS_OUT,
    .groups = STUDY_GROUPS | GROUP_REPORT | GROUP_RESOURCES | GROUP_SLURM,
    .max_arguments = -1,
    .flags = {[FLAG_DRY_RUN] = {"dry-run", NULL, "Check, and print the batch script instead"},
              [FLAG_WAIT] = {"wait", NULL, "Return when the job ends, with its exit status"}},
    .run = submit,
};
