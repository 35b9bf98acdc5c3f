#include "analysis/report/report.h"
#include "analysis/study/study_statistics.h"
#include "store/folder.h"
#include "store/lock.h"
#include "workflow/workflow.h"

static bool report_again(const char *path, bool study, const char *folder, const Settings *settings,
                         Error *err)
{
    g_autoptr(Dataset) dataset = dataset_load(path, study ? "results" : "explore", err);
    if (!dataset)
        return false;
    return ((!study || statistics_add(dataset, err))
            && report_write(dataset, NULL, folder, settings, err))
           || error_wrap(err, "reporting on %s", path);
}

bool report_folder(const char *folder, const Settings *settings, Error *err)
{
    g_autofree char *results = g_build_filename(folder, FOLDER_RESULTS, NULL);
    g_autofree char *exploration = g_build_filename(folder, FOLDER_EXPLORATION, NULL);
    g_autofree char *lock_path = g_build_filename(folder, FOLDER_LOCK, NULL);
    bool study = g_file_test(results, G_FILE_TEST_EXISTS);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return error_set(err, ERROR_INPUT, "%s is not a folder; give the --out folder of a run",
                         folder);
    if (study == g_file_test(exploration, G_FILE_TEST_EXISTS))
        return error_set(err, ERROR_INPUT,
                         study ? "%s holds both " FOLDER_RESULTS " and " FOLDER_EXPLORATION
                                 "; each needs a folder of its own"
                               : "%s holds neither " FOLDER_RESULTS " nor " FOLDER_EXPLORATION,
                         folder);

    /* A folder without a lock file holds a copy of the results, and no run is using it. */
    Lock *lock = NULL;
    if (g_file_test(lock_path, G_FILE_TEST_EXISTS) && !(lock = lock_take(lock_path, NULL, err)))
        return error_wrap(err, "output folder %s", folder);
    bool ok = report_again(study ? results : exploration, study, folder, settings, err);
    lock_release(lock);
    return ok;
}
