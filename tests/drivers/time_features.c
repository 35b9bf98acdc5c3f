/* time_features FOLDER [KEY VALUE]...: a study of FOLDER/cohort.csv and all that follows from it,
 * through the public API. Prints the wall seconds of each call. FOLDER/new.csv has new patients. */
#include <glib.h>
#include <spectrial.h>
#include <stdio.h>
#include <unistd.h>

static spectrial_error err;

/* Ends a step, which began when the last one ended. Nothing is printed of one without a name. */
static void lap(const char *step, bool ok)
{
    static gint64 start;
    if (!ok)
        g_error("%s", err.message);
    if (step)
        printf("%s %g\n", step, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    start = g_get_monotonic_time();
}

static void use_model(const spectrial_model *model, const spectrial_settings *settings)
{
    FILE *scores = fopen("api-scores.csv", "we");
    spectrial_cohort *cases = spectrial_model_read(model, settings, NULL, &err);
    lap("predict", scores && cases && spectrial_model_write_csv(model, cases, scores, NULL, &err));
    spectrial_cohort_free(cases);
    cases = spectrial_model_read(model, settings, NULL, &err);
    lap("cases", cases
                     && spectrial_model_write_report(model, settings, cases, scores, "api-cases",
                                                     NULL, &err));
    spectrial_cohort_free(cases);
    lap("evaluate", spectrial_evaluate(model, settings, NULL, "api-evaluation", NULL, NULL, &err));
    lap(NULL, fclose(scores) == 0);
}

int main(int argc, char **argv)
{
    g_assert(argc >= 2 && argc % 2 == 0);
    spectrial_settings *job = spectrial_settings_new(), *cases = spectrial_settings_new();
    spectrial_settings *none = spectrial_settings_new();
    spectrial_state state = SPECTRIAL_STOPPED;
    bool ok = chdir(argv[1]) == 0 && spectrial_settings_set(job, "spectra", "cohort.csv", &err)
              && spectrial_settings_set(cases, "spectra", "new.csv", &err);
    for (int i = 2; ok && i < argc; i += 2)
        ok = spectrial_settings_set(job, argv[i], argv[i + 1], &err);
    lap(NULL, ok);
    lap("run", spectrial_run(NULL, job, NULL, "api-study", NULL, NULL, &err));
    lap("resume", spectrial_run(NULL, job, NULL, "api-study", NULL, NULL, &err));
    lap("status", spectrial_study_status("api-study", &state, NULL, &err));
    lap("report", spectrial_report("api-study", NULL, &err));
    lap("compare", spectrial_compare("api-study", "api-study", NULL, NULL, NULL, &err));
    lap("fit", spectrial_fit(NULL, none, "api-study", "api-model.nc", NULL, NULL, &err));
    spectrial_model *model = spectrial_model_load("api-model.nc", &err);
    lap(NULL, model);
    use_model(model, cases);
    spectrial_model_free(model);
    spectrial_settings_free(none);
    spectrial_settings_free(cases);
    spectrial_settings_free(job);
    return 0;
}
