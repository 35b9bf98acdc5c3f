/* The calls that each stand for a command. */
#include "analysis/stats/table_tests.h"
#include "api/arguments.h"
#include "workflow/workflow.h"

bool spectrial_import(const spectrial_settings *settings, const char *path,
                      const spectrial_monitor *monitor, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    return spectrial_import_and_report(settings, path, NULL, monitor, summary, err);
}

bool spectrial_import_and_report(const spectrial_settings *settings, const char *path,
                                 const char *folder, const spectrial_monitor *monitor,
                                 char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = GIVEN(err, settings, path);
    return give_text(ok ? import_cohort(settings, path, folder, monitor, err) : NULL, summary);
}

bool spectrial_simulate(const spectrial_settings *settings, const char *path,
                        const spectrial_monitor *monitor, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = GIVEN(err, settings, path);
    return give_text(ok ? simulate_cohort(settings, path, monitor, err) : NULL, summary);
}

bool spectrial_run(spectrial_team *team, const spectrial_settings *settings,
                   const spectrial_cohort *cohort, const char *folder,
                   const spectrial_monitor *monitor, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = MASTER_GIVES(team, err, settings, folder);
    return give_text(ok ? run_study(team, settings, cohort, folder, monitor, err) : NULL, summary);
}

bool spectrial_explore(spectrial_team *team, const spectrial_settings *settings,
                       const spectrial_cohort *cohort, const char *folder,
                       const spectrial_monitor *monitor, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = MASTER_GIVES(team, err, settings, folder);
    return give_text(ok ? explore_cohort(team, settings, cohort, folder, monitor, err) : NULL,
                     summary);
}

bool spectrial_fit(spectrial_team *team, const spectrial_settings *settings, const char *study,
                   const char *path, const spectrial_monitor *monitor, char **summary,
                   spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = MASTER_GIVES(team, err, settings, path);
    return give_text(ok ? fit_and_save(team, settings, study, path, monitor, err) : NULL, summary);
}

bool spectrial_plan(const spectrial_settings *settings, const spectrial_cohort *cohort,
                    const spectrial_monitor *monitor, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = GIVEN(err, settings);
    return give_text(ok ? plan_study(settings, cohort, monitor, err) : NULL, summary);
}

bool spectrial_submit(const spectrial_settings *settings, const char *program, const char *folder,
                      spectrial_submit_mode mode, FILE *out, const spectrial_monitor *monitor,
                      spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, settings, program, folder, out)
           && submit_study(settings, program, folder, mode, out, monitor, err);
}

bool spectrial_report_monitored(const char *folder, const spectrial_settings *settings,
                                const spectrial_monitor *monitor, spectrial_error *err)
{
    USE_LIBRARIES;
    g_autoptr(Settings) defaults = settings_new();
    return GIVEN(err, folder)
           && report_folder(folder, settings ? settings : defaults, monitor, err);
}

bool spectrial_report(const char *folder, const spectrial_settings *settings, spectrial_error *err)
{
    USE_LIBRARIES;
    return spectrial_report_monitored(folder, settings, NULL, err);
}

bool spectrial_study_status(const char *folder, spectrial_state *state, char **summary,
                            spectrial_error *err)
{
    USE_LIBRARIES;
    return give_text(GIVEN(err, folder, state) ? folder_status(folder, state, err) : NULL, summary);
}

bool spectrial_compare(const char *old_folder, const char *new_folder, const char *page,
                       const spectrial_settings *settings, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = GIVEN(err, old_folder, new_folder);
    return give_text(ok ? compare_studies(old_folder, new_folder, page, settings, err) : NULL,
                     summary);
}

bool spectrial_evaluate(const spectrial_model *model, const spectrial_settings *settings,
                        const spectrial_cohort *cases, const char *folder,
                        const spectrial_monitor *monitor, char **summary, spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = GIVEN(err, model, settings, folder);
    return give_text(ok ? evaluate_model(model, settings, cases, folder, monitor, err) : NULL,
                     summary);
}

bool spectrial_pool(const char *const *evaluations, const char *folder, char **summary,
                    spectrial_error *err)
{
    USE_LIBRARIES;
    bool ok = GIVEN(err, evaluations, folder);
    return give_text(ok ? pool_evaluations(evaluations, folder, err) : NULL, summary);
}

char *spectrial_test_table(const char *path, const spectrial_settings *settings, bool json,
                           const spectrial_monitor *monitor, spectrial_error *err)
{
    USE_LIBRARIES;
    return GIVEN(err, path, settings) ? test_table(path, settings, json, monitor, err) : NULL;
}

char *spectrial_test_groups(size_t count, const char *const *names, const double *const *values,
                            const size_t *sizes, spectrial_error *err)
{
    USE_LIBRARIES;
    g_auto(TableTests) table = {0};
    return GIVEN(err, names, values, sizes) && table_tests(count, names, values, sizes, &table, err)
               ? table_tests_json(&table)
               : NULL;
}
