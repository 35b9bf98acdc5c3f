#include "analysis/compare/changes.h"
#include "store/folder.h"
#include "workflow/workflow.h"

static Dataset *load_results(const char *path, Error *err)
{
    g_autofree char *inside = g_build_filename(path, FOLDER_RESULTS, NULL);
    return dataset_load(g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : inside, "results", err);
}

char *compare_studies(const char *old_folder, const char *new_folder, const char *page,
                      const Settings *settings, Error *err)
{
    g_autoptr(Dataset) was = load_results(old_folder, err);
    g_autoptr(Dataset) is = was ? load_results(new_folder, err) : NULL;
    g_auto(Changes) changes = {0};
    bool ok =
        is && changes_find(was, is, &changes, err)
        && (!page || changes_save_page(&changes, settings && settings->case_tables, page, err));
    return ok ? changes_text(&changes) : NULL;
}
