/* The commands: each is one call of the library and one row. */
#include "cli/console.h"

static bool run(Invocation *call, spectrial_error *err)
{
    return spectrial_run(call->team, call->settings, NULL, call->out, call->monitor, &call->summary,
                         err);
}

static bool plan(Invocation *call, spectrial_error *err)
{
    return spectrial_plan(call->settings, NULL, call->monitor, &call->summary, err);
}

static bool submit(Invocation *call, spectrial_error *err)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    spectrial_submit_mode mode = call->flags[0]   ? SPECTRIAL_SUBMIT_DRY_RUN
                                 : call->flags[1] ? SPECTRIAL_SUBMIT_WAIT
                                                  : SPECTRIAL_SUBMIT_QUEUE;
    return spectrial_submit(call->settings, program, call->out, mode, stdout, call->monitor, err);
}

static bool status(Invocation *call, spectrial_error *err)
{
    spectrial_state state;
    return spectrial_study_status(*call->arguments, &state, &call->summary, err);
}

static bool report(Invocation *call, spectrial_error *err)
{
    if (spectrial_report_monitored(*call->arguments, call->settings, call->monitor, err))
        call->summary = g_build_filename(*call->arguments, "report.html\n", NULL);
    return call->summary;
}

static bool stats(Invocation *call, spectrial_error *err)
{
    call->summary =
        spectrial_test_table(*call->arguments, call->settings, call->flags[0], call->monitor, err);
    return call->summary;
}

static bool import(Invocation *call, spectrial_error *err)
{
    return spectrial_import_and_report(call->settings, call->out, call->flags[0], call->monitor,
                                       &call->summary, err);
}

static bool explore(Invocation *call, spectrial_error *err)
{
    return spectrial_explore(call->team, call->settings, NULL, call->out, call->monitor,
                             &call->summary, err);
}

/* If the first argument is a study, only the later ones are spectra. */
static bool fit(Invocation *call, spectrial_error *err)
{
    g_autofree char *results = g_build_filename(*call->arguments, "results.nc", NULL);
    const char *study = g_file_test(results, G_FILE_TEST_EXISTS) ? *call->arguments : NULL;
    return (!study
            || spectrial_settings_set_list(call->settings, "spectra", call->arguments + 1, err))
           && spectrial_fit(call->team, call->settings, study, call->out, call->monitor,
                            &call->summary, err);
}

static bool predict(Invocation *call, spectrial_error *err)
{
    spectrial_model *model = spectrial_model_load(*call->arguments, err);
    bool ok =
        model && spectrial_settings_set_list(call->settings, "spectra", call->arguments + 1, err);
    spectrial_cohort *cases =
        ok ? spectrial_model_read(model, call->settings, call->monitor, err) : NULL;
    ok = cases
         && spectrial_model_write_report(model, call->settings, cases, stdout, call->flags[0],
                                         call->monitor, err);
    spectrial_cohort_free(cases);
    spectrial_model_free(model);
    return ok;
}

static bool evaluate(Invocation *call, spectrial_error *err)
{
    spectrial_model *model = spectrial_model_load(*call->arguments, err);
    bool ok = model
              && spectrial_settings_set_list(call->settings, "spectra", call->arguments + 1, err)
              && spectrial_evaluate(model, call->settings, NULL, call->out, call->monitor,
                                    &call->summary, err);
    spectrial_model_free(model);
    return ok;
}

static bool pool(Invocation *call, spectrial_error *err)
{
    return spectrial_pool(call->arguments, call->out, &call->summary, err);
}

static bool compare(Invocation *call, spectrial_error *err)
{
    const char *newer = call->arguments[1];
    g_autofree char *folder =
        g_file_test(newer, G_FILE_TEST_IS_DIR) ? g_strdup(newer) : g_path_get_dirname(newer);
    g_autofree char *usual = g_build_filename(folder, "comparison.html", NULL), *summary = NULL;
    const char *page = call->flags[0] ? call->flags[0] : usual;
    if (!spectrial_compare(call->arguments[0], newer, page, call->settings, &summary, err))
        return false;
    console_print(summary);
    console_say("Wrote %s", page);
    return true;
}

static bool simulate(Invocation *call, spectrial_error *err)
{
    return spectrial_simulate(call->settings, call->out, call->monitor, &call->summary, err);
}

#define STUDY_SECTIONS "Input, Preprocessing, Models, Validation, Randomness, Report, Resources"

const Command commands[] = {
    {"run", "INPUT --out DIR", "Run the study, or resume it if DIR holds earlier work", run,
     TAKES_INPUT | NEEDS_OUT | JOINS_TEAM | STOPS_SAFELY | WRITES_REPORT, STUDY_SECTIONS,
     .max_arguments = -1},
    {"plan", "INPUT", "Check the data and the job, and estimate core-hours and memory", plan,
     TAKES_INPUT, STUDY_SECTIONS ", Slurm", .max_arguments = -1},
    {"submit", "INPUT --out DIR", "Check the study as plan does, then queue it on Slurm", submit,
     TAKES_INPUT | NEEDS_OUT, STUDY_SECTIONS ", Slurm", .max_arguments = -1,
     .flags = {{"dry-run", NULL, "Check, and print the batch script instead"},
               {"wait", NULL, "Return when the job ends, with its exit status"}}},
    {"status", "DIR", "Say whether a study is running, queued, stopped or done, and how far it is",
     status, .min_arguments = 1, .max_arguments = 1},
    {"report", "DIR", "Write the report again; of an unfinished study, from its complete repeats",
     report, .sections = "Report", .min_arguments = 1, .max_arguments = 1},
    {"stats", "TABLE [--json]", "Run the statistical tests on a table with one column per group",
     stats, .min_arguments = 1, .max_arguments = 1,
     .flags = {{"json", NULL, "Print JSON instead of text"},
               {"header", "yes|no", "Whether a first row of numbers names the groups"},
               {"sheet", "NAME", "The worksheet to read"},
               {"separator", "tab|semicolon|comma|space", "What separates the cells"},
               {"decimal", "point|comma", "The decimal mark"},
               {"encoding", "NAME", "The encoding of a text file, if not UTF-8"}}},
    {"import", "FILE... --out cohort.nc",
     "Turn any mix of supported files into one checked cohort file", import,
     TAKES_INPUT | NEEDS_OUT, "Input, Resources", .min_arguments = 1, .max_arguments = -1,
     .flags = {{"report", "DIR",
                "Also draw the spectra by centre, and the outliers, in DIR/report.html"}}},
    {"explore", "INPUT --out DIR",
     "Embed the whole cohort, and measure how far it shows class and batch", explore,
     TAKES_INPUT | NEEDS_OUT | JOINS_TEAM | WRITES_REPORT,
     "Input, Preprocessing, Models, Exploration, Randomness, Report, Resources",
     .max_arguments = -1},
    {"fit",
     "INPUT --methods M --sources K --out model.nc\n"
     "       spectrial fit STUDY_DIR [--problem P] --out model.nc",
     "Fit one model to all spectra: a given method, or the winner of a study", fit,
     TAKES_INPUT | NEEDS_OUT | JOINS_TEAM, "Input, Preprocessing, Models, Randomness, Resources",
     .min_arguments = 1, .max_arguments = -1},
    {"predict", "model.nc SPECTRA... > scores.csv",
     "Score new spectra with a model, as CSV on standard output", predict, .sections = "Input",
     .min_arguments = 2, .max_arguments = -1,
     .flags = {{"report", "DIR", "Also explain each case, and draw any maps, in DIR/report.html"},
               {"metabolites", NULL, "Name the main brain metabolites on that page"}}},
    {"evaluate", "model.nc SPECTRA... --out DIR",
     "Measure a model's errors on new, labelled spectra, in files that name no case", evaluate,
     NEEDS_OUT | WRITES_REPORT, "Input, Resources", .min_arguments = 2, .max_arguments = -1},
    {"pool", "DIR... --out DIR",
     "Join centres' evaluations of one model, and predict the error at the next", pool,
     NEEDS_OUT | WRITES_REPORT, .min_arguments = 1, .max_arguments = -1},
    {"compare", "OLD_DIR NEW_DIR",
     "Say what changed between two studies: cases, settings, winners, predictions", compare,
     .sections = "Report", .min_arguments = 2, .max_arguments = 2,
     .flags = {{"out", "FILE", "The page to write; by default NEW_DIR/comparison.html"}}},
    {"simulate", "--out cohort.csv", "Make a simulated multicentre cohort of MR or mass spectra",
     simulate, NEEDS_OUT | STOPS_SAFELY, "Simulation, Randomness",
     .flags = {{"points", "N", "Points per spectrum; by default 195 for MR, and 7600 per ion mode"},
               {"polarity", "MODE",
                "The mass spectra's ion mode: negative (default), positive or both"}}},
    {0}};
