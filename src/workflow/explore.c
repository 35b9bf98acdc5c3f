/* An exploration from its input to its report. Only the master touches files. */
#include "analysis/report/report.h"
#include "explore/explore_file.h"
#include "parallel/scalapack.h"
#include "parallel/schedule.h"
#include "steps/recipes.h"
#include "store/folder.h"
#include "workflow/inputs.h"
#include "workflow/workflow.h"

typedef struct {
    Team *team;
    const Monitor *monitor;
    Inputs inputs;
    Exploration *exploration;
    Dataset *file;  /* the master's */
    Folder *folder; /* likewise */
} Job;

static void job_free(Job *job)
{
    folder_close(job->folder);
    dataset_free(job->file);
    exploration_free(job->exploration);
    inputs_free(&job->inputs);
}

static bool lay_out(Job *job, const Settings *settings, const Cohort *cohort, Error *err)
{
    bool master = team_is_master(job->team);

    /* The default recipes are for a study, which can choose among them. */
    g_autoptr(Settings) plain = settings ? settings_copy(settings) : NULL;

    if ((plain && recipes_are_automatic(plain) && !settings_set(plain, "recipes", "none", err))
        || !inputs_open(job->team, plain, cohort, job->monitor, &job->inputs, err)
        || !share_cohort(job->team, &job->inputs.shared, err))
        return false;
    job->exploration = exploration_new(job->inputs.settings, job->inputs.shared.cohort,
                                       master ? job->monitor : NULL, err);
    return team_agree(job->team, job->exploration != NULL, err);
}

static bool prepare_output(Job *job, const char *path, Error *err)
{
    job->file = explore_file_new(job->exploration, err);
    job->folder = job->file ? folder_open(path, FOR_EXPLORATION, job->monitor, err) : NULL;
    return job->folder != NULL;
}

static bool fit_across_ranks(Job *job, Error *err)
{
    g_autoptr(Distribution) distribution =
        scalapack_open(job->team, job->inputs.settings, cohort_size(job->inputs.shared.cohort));

    return embed_early(job->exploration, distribution, job->monitor, err);
}

static bool compute(void *user, ptrdiff_t task, const Monitor *monitor, GByteArray *outcome,
                    Error *err)
{
    Exploration *exploration = ((Job *)user)->exploration;

    return exploration_task_run(exploration, exploration_task(exploration, task), monitor, outcome,
                                err);
}

static bool collect(void *user, ptrdiff_t task, const void *outcome, size_t size,
                    G_GNUC_UNUSED Error *err)
{
    Job *job = user;

    explore_file_record(job->file, exploration_task(job->exploration, task), outcome, size);
    return true;
}

static bool run_tasks(Job *job, Error *err)
{
    ptrdiff_t count = job->exploration->tasks->len;
    g_autofree TaskCost *tasks = g_new0(TaskCost, count);
    Schedule schedule = {.tasks = tasks,
                         .count = count,
                         .threads = team_threads(job->team, job->inputs.settings->threads),
                         .compute = compute,
                         .collect = collect,
                         .user = job};

    for (ptrdiff_t t = 0; t < count; t++)
        tasks[t] = (TaskCost){t, exploration_task(job->exploration, t)->cost, 0};
    return schedule_run(job->team, &schedule, job->monitor, err);
}

static bool publish(Job *job, const char *folder, char **summary, Error *err)
{
    g_autofree char *ranking = explore_file_rank(job->file);
    g_autofree char *path = folder_file(job->folder, FOLDER_EXPLORATION);
    if (!folder_still_held(job->folder, err)
        || !report_write(job->file, path, folder, job->inputs.settings, err))
        return false;
    *summary = g_steal_pointer(&ranking);
    return true;
}

char *explore_cohort(Team *team, const Settings *settings, const Cohort *cohort, const char *folder,
                     const Monitor *monitor, Error *err)
{
    Job job = {.team = team, .monitor = monitor};
    bool master = team_is_master(team);
    char *summary = NULL;

    bool ok = lay_out(&job, settings, cohort, err)
              && team_agree(team, !master || prepare_output(&job, folder, err), err)
              && fit_across_ranks(&job, err) && run_tasks(&job, err)
              && (!master || publish(&job, folder, &summary, err));

    ok = team_agree(team, ok, err);
    job_free(&job);
    return ok && !summary ? g_strdup("") : summary;
}
