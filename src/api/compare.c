#include "analysis/compare/changes.h"
#include "settings/settings.h"
#include "store/folder.h"
#include "workflow/arguments.h"

static Dataset *load_results(const char *path, Error *err)
{
    g_autofree char *inside = g_build_filename(path, FOLDER_RESULTS, NULL);
    return dataset_load(g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : inside, "results", err);
}

bool spectrial_compare(const char *old_folder, const char *new_folder, const char *page,
                       const spectrial_settings *settings, char **summary, spectrial_error *err)
{
    if (summary)
        *summary = NULL;
    err = ERROR_OR_SPARE(err);
    if (!GIVEN(old_folder, err) || !GIVEN(new_folder, err))
        return false;
    caller_hush_hdf5();
    g_autoptr(Dataset) was = load_results(old_folder, err);
    g_autoptr(Dataset) is = was ? load_results(new_folder, err) : NULL;
    g_auto(Changes) changes = {0};
    bool ok =
        is && changes_find(was, is, &changes, err)
        && (!page || changes_save_page(&changes, settings && settings->case_tables, page, err));
    if (ok && summary)
        *summary = changes_text(&changes);
    return ok;
}
