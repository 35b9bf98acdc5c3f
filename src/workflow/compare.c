#include "analysis/compare/changes.h"
#include "store/folder.h"
#include "workflow/workflow.h"

static char *results_path(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_strdup(path)
                                                     : g_build_filename(path, FOLDER_RESULTS, NULL);
}

char *compare_studies(const char *old_folder, const char *new_folder, const char *page,
                      const Settings *settings, Error *err)
{
    g_autofree char *was = results_path(old_folder), *is = results_path(new_folder);
    g_auto(Changes) changes = {0};
    bool ok =
        changes_find(was, is, &changes, err)
        && (!page || changes_save_page(&changes, settings && settings->case_tables, page, err));
    return ok ? changes_text(&changes) : NULL;
}
