/* A study or an exploration, from its input to its report. Only the master touches files. */
#include "analysis/report/report.h"
#include "analysis/study/study_statistics.h"
#include "core/libraries.h"
#include "core/text.h"
#include "core/threads.h"
#include "parallel/scalapack.h"
#include "steps/recipes.h"
#include "workflow/analyse.h"
#include "workflow/inputs.h"
#include "workflow/learning_curve.h"
#include "workflow/progress.h"
#include "workflow/resume.h"
#include "workflow/shared_passes.h"
#include "workflow/workflow.h"

typedef struct {
    Team *team;
    const Monitor *monitor;
    Inputs inputs;
    Workload work;
    Folder *folder;         /* the master's */
    Resume *resume;         /* likewise */
    ProgressFile *progress; /* likewise, for a study */
} Run;

static void run_free(Run *run, bool finished)
{
    progress_close(run->progress, finished);
    resume_close(run->resume);
    folder_close(run->folder);
    study_free(run->work.study);
    dataset_free(run->work.explored);
    exploration_free(run->work.exploration);
    inputs_free(&run->inputs);
}

/* Every rank lays out the same tasks, so that a task travels as its number. */
static bool lay_out(Run *run, FolderUse use, const Settings *settings, const Cohort *cohort,
                    Error *err)
{
    bool master = team_is_master(run->team);
    if (!inputs_open(run->team, settings, cohort, run->monitor, &run->inputs, err)
        || !share_cohort(run->team, &run->inputs.shared, err))
        return false;
    const Monitor *monitor = master ? run->monitor : NULL;
    Workload *work = &run->work;
    if (use == FOR_STUDY)
        work->study = study_new(run->inputs.settings, run->inputs.shared.cohort, monitor, err);
    else
        work->exploration =
            exploration_new(run->inputs.settings, run->inputs.shared.cohort, monitor, err);
    if (master && work->exploration)
        work->explored = explore_file_new(work->exploration, err);
    return team_agree(run->team, work->study || work->explored || (work->exploration && !master),
                      err);
}

/* With Slurm's settings, so that the job can be submitted again as it is. */
static char *job_text(const Run *run)
{
    return settings_to_yaml(
        run->inputs.settings,
        GROUP_ALL & ~(GROUP_EXPLORE | GROUP_SIMULATE | GROUP_REPORT | GROUP_RESOURCES),
        WRITE_PATHS);
}

static bool open_folder(Run *run, FolderUse use, const char *path, Error *err)
{
    bool ok = !team_is_master(run->team)
              || ((run->folder = folder_open(path, use, run->monitor, err))
                  && (run->resume = resume_open(run->work, run->folder, run->monitor, err)));
    g_autofree char *job = run->resume && use == FOR_STUDY ? job_text(run) : NULL;
    run->progress = job ? progress_open(run->folder, job, run->monitor) : NULL;
    return team_agree(run->team, ok, err);
}

static bool compute(void *user, ptrdiff_t task, const Monitor *monitor, GByteArray *outcome,
                    Error *err)
{
    Workload work = ((const Run *)user)->work;
    return work.study ? shared_passes_compute(work.study, task, monitor, outcome, err)
                      : exploration_task_run(work.exploration, task, monitor, outcome, err);
}

static bool collect(void *user, ptrdiff_t task, const void *outcome, size_t size, Error *err)
{
    Resume *resume = ((Run *)user)->resume;
    return resume->work.study ? shared_passes_record(resume, task, outcome, err)
                              : resume_record(resume, task, outcome, size, err);
}

static int tasks_in(void *user, ptrdiff_t task)
{
    const Study *study = ((const Run *)user)->work.study;
    return study ? shared_passes_size(study, task) : 1;
}

static bool tick(void *user, Error *err)
{
    return resume_tick(((Run *)user)->resume, err);
}

/* Returns the compute threads of all ranks. */
static int tell_resources(const Run *run, int threads)
{
    int ranks = team_size(run->team), nodes = team_nodes(run->team);
    int all = team_sum(run->team, threads);
    g_autofree char *arithmetic = share_arithmetic();
    if (team_is_master(run->team))
        monitor_note(run->monitor, "%d rank%s on %d node%s, %d compute thread%s in all, %s", ranks,
                     text_plural(ranks), nodes, text_plural(nodes), all, text_plural(all),
                     arithmetic);
    if (team_is_master(run->team) && !blas_is_thread_safe())
        monitor_note(run->monitor, "This OpenBLAS is a serial build, on which threads corrupt each "
                                   "other's results, so each rank has one. To use every core, "
                                   "start one rank per core, or load a pthreads or OpenMP build");
    return all;
}

static const Monitor *task_monitor(const Run *run)
{
    return run->progress ? progress_monitor(run->progress) : run->monitor;
}

/* Where factorisations have joined the default search, runs the search first and tells its answer.
 * Leaves the rest in the schedule. */
static bool compute_search(Run *run, TaskCost *tasks, Schedule *rest, Error *err)
{
    const Study *study = run->work.study;
    Schedule first = *rest;
    first.count = 0;
    for (ptrdiff_t t = 0; t < rest->count; t++) {
        TaskCost task = tasks[t];
        if (study && study_task_info(study, shared_passes_first(study, task.id)).waits)
            continue;
        tasks[t] = tasks[first.count];
        tasks[first.count++] = task;
    }
    if (!team_sum(run->team, first.count > 0 && first.count < rest->count))
        return true;
    first.later = rest->count - first.count;
    if (!schedule_run(run->team, &first, task_monitor(run), err))
        return false;
    rest->tasks = tasks ? tasks + first.count : NULL;
    rest->count -= first.count;
    Dataset *results = run->resume ? results_so_far(run->resume->results) : NULL;
    Error later; /* the final statistics will meet it again */
    g_autofree char *answer =
        results && statistics_add(results, &later) ? statistics_summary(results) : NULL;
    if (answer)
        monitor_note(run->monitor,
                     "So far, without the factorisations, which are still to run:\n%s", answer);
    return true;
}

/* The missing embeddings whose eigenproblem all ranks solve together. */
static bool embed_across_ranks(Run *run, Error *err)
{
    Exploration *exploration = run->work.exploration;
    g_autoptr(Distribution) distribution =
        scalapack_open(run->team, run->inputs.settings, cohort_size(exploration->cohort));
    for (guint t = 0; distribution && t < exploration->tasks->len; t++)
        if (task_has(exploration_task(exploration, t), DISTRIBUTES)
            && team_sum(run->team, run->resume && !run->resume->finished[t])
            && !embed_early(exploration, t, distribution, run->monitor, err))
            return false;
    return true;
}

static bool compute_missing(Run *run, Error *err)
{
    Schedule schedule = {.threads = team_threads(run->team, run->inputs.settings->threads),
                         .compute = compute,
                         .collect = collect,
                         .tick = tick,
                         .tasks_in = tasks_in,
                         .user = run};
    g_autofree TaskCost *tasks = run->resume ? resume_missing(run->resume, &schedule.count) : NULL;
    schedule.tasks = tasks;
    schedule.whole_count = workload_count(run->work);
    for (ptrdiff_t task = 0; task < schedule.whole_count; task++)
        schedule.whole_cost += workload_info(run->work, task).cost;
    int cores = tell_resources(run, schedule.threads);
    if (run->work.study && tasks)
        schedule.count =
            shared_passes_join(run->work.study, tasks, schedule.count, cores, run->monitor);
    bool ok = (run->work.study || embed_across_ranks(run, err))
              && compute_search(run, tasks, &schedule, err)
              && schedule_run(run->team, &schedule, task_monitor(run), err)
              && (!run->work.study
                  || learning_curve_run(run->team, run->work.study, run->resume, schedule.threads,
                                        run->monitor, err));
    return (!run->resume || journal_sync(run->resume->journal, err)) && ok;
}

static bool save_job(const Run *run, Error *err)
{
    g_autofree char *job = job_text(run);
    return folder_save_job(run->folder, job, err);
}

typedef struct {
    const Run *run;
    Dataset *results;
    DatasetFile *file;
} Analysis;

static bool save_or_analyse(void *user, ptrdiff_t index, Error *err)
{
    const Analysis *analysis = user;
    const Run *run = analysis->run;
    if (index == 0)
        return dataset_file_start(analysis->file, err);
    return analyse_results(run->work.study, run->inputs.shared.cohort, analysis->results, err);
}

static bool publish(Run *run, const char *folder, char **summary, Error *err)
{
    bool study = run->work.study != NULL;
    g_autofree char *path = folder_file(run->folder, study ? FOLDER_RESULTS : FOLDER_EXPLORATION);
    Dataset *results = resume_results(run->resume, err);
    if (!results || !monitor_continue(run->monitor, err) || !folder_still_held(run->folder, err))
        return false;
    g_autoptr(DatasetFile) file = dataset_file_new(results, path);
    if ((study
         && !threads_run(2, run->inputs.settings->threads, save_or_analyse,
                         &(Analysis){run, results, file}, err))
        || !monitor_continue(run->monitor, err) || !folder_still_held(run->folder, err))
        return false;
    g_autofree char *ranking = study ? NULL : explore_file_rank(results);
    /* From here a stop would leave new results beside an old report. */
    bool ok = report_write(results, file, folder, run->inputs.settings, run->monitor, err)
              && (!study || save_job(run, err));
    if (ok)
        *summary = study ? statistics_summary(results) : g_steal_pointer(&ranking);
    return ok;
}

static void say_what_is_saved(const Run *run, const char *folder, Error *err)
{
    error_record(err, err->code, "%s\n%td of %td tasks are saved in %s; the same command resumes",
                 err->message, run->resume->finished_count, workload_count(run->work), folder);
}

static char *run_tasks(Team *team, FolderUse use, const Settings *settings, const Cohort *cohort,
                       const char *folder, const Monitor *monitor, Error *err)
{
    Run run = {.team = team, .monitor = monitor};
    char *summary = NULL;
    bool ok = lay_out(&run, use, settings, cohort, err) && open_folder(&run, use, folder, err)
              && compute_missing(&run, err)
              && (!team_is_master(team) || publish(&run, folder, &summary, err));
    if (!ok && run.resume && folder_still_held(run.folder, err))
        say_what_is_saved(&run, folder, err);
    ok = team_agree(team, ok, err);
    run_free(&run, ok);
    return ok && !summary ? g_strdup("") : summary;
}

char *run_study(Team *team, const Settings *settings, const Cohort *cohort, const char *folder,
                const Monitor *monitor, Error *err)
{
    return run_tasks(team, FOR_STUDY, settings, cohort, folder, monitor, err);
}

char *explore_cohort(Team *team, const Settings *settings, const Cohort *cohort, const char *folder,
                     const Monitor *monitor, Error *err)
{
    /* The default recipes are for a study, which can choose among them. */
    g_autoptr(Settings) plain = settings ? settings_copy(settings) : NULL;
    if (plain && recipes_are_automatic(plain) && !settings_set(plain, "recipes", "none", err))
        return NULL;
    return run_tasks(team, FOR_EXPLORATION, plain, cohort, folder, monitor, err);
}
