#include "analysis/page/parts.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/digest.h"
#include "core/text.h"
#include "store/staged.h"

bool parts_write_file(const char *path, const GString *text, bool durable, Error *err)
{
    g_auto(Staged) file = {0};
    GError *cause = NULL;
    if (!staged_open(path, &file, err))
        return false;
    if (!g_file_set_contents_full(file.temporary, text->str, (gssize)text->len,
                                  G_FILE_SET_CONTENTS_NONE, 0666, &cause))
        return error_take(err, ERROR_SYSTEM, cause);
    if (durable)
        return staged_commit(&file, err);
    return g_rename(file.temporary, file.path) == 0
           || error_set(err, ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
}

char *file_date(const char *path, const char *format)
{
    GStatBuf status;
    g_autoptr(GDateTime) date =
        g_stat(path, &status) == 0 ? g_date_time_new_from_unix_utc(status.st_mtime) : NULL;
    return date ? g_date_time_format(date, format) : g_strdup("an unknown date");
}

bool file_set_aside(const char *path, const char *tag, const Monitor *monitor, Error *err)
{
    const char *ending = strrchr(path, '.');
    int stem = (int)(ending - path);
    g_autofree char *aside = g_strdup_printf("%.*s.%s%s", stem, path, tag, ending);
    for (int copy = 2; g_file_test(aside, G_FILE_TEST_EXISTS); copy++) {
        g_free(aside);
        aside = g_strdup_printf("%.*s.%s-%d%s", stem, path, tag, copy, ending);
    }
    if (g_rename(path, aside) != 0)
        return error_set(err, ERROR_SYSTEM, "cannot rename %s: %s", path, g_strerror(errno));
    monitor_note(monitor, "The earlier %s is kept as %s", path, aside);
    return true;
}

typedef enum { KEEP, REPLACE, SET_ASIDE } Action;

typedef struct {
    const PageFiles *files;
    const char *folder, *page_name;
    const char *old_list; /* "" if it is lost */
    GHashTable *listed;   /* names */
} Replacement;

/* A line of the list is "NAME SHA-256", or the name alone in format version 1. Only paths that a
 * part can have are taken, so that an edited list cannot point elsewhere. */
static GHashTable *listed_names(const char *list)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) shape =
        g_regex_new("^(tables/[a-z0-9-]+\\.csv|figures/[a-z0-9-]+\\.svg)(?= |$)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(shape, list, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(names, g_match_info_fetch(match, 0));
    return names;
}

static const GString *new_text(const Replacement *job, const char *name)
{
    return g_str_equal(name, job->page_name) ? job->files->html
                                             : g_hash_table_lookup(job->files->parts, name);
}

/* Without a hash to go by: parts are written before their page, so a later change is the user's. */
static bool is_older_than_page(const Replacement *job, const char *path)
{
    GStatBuf part, page;
    if (g_stat(path, &part) != 0 || g_stat(job->files->path, &page) != 0)
        return false;
    return part.st_ctim.tv_sec != page.st_mtim.tv_sec
               ? part.st_ctim.tv_sec < page.st_mtim.tv_sec
               : part.st_ctim.tv_nsec <= page.st_mtim.tv_nsec;
}

static bool choose_action(const Replacement *job, const char *name, Action *action, Error *err)
{
    g_autofree char *path = g_build_filename(job->folder, name, NULL), *found = NULL;
    const GString *text = new_text(job, name);
    gsize size = 0;
    *action = REPLACE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    bool readable =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &found, &size, NULL);
    g_autofree char *hash = digest_hex(digest_of(found, size));
    g_autofree char *start = g_strdup_printf("\n%s ", name), *line = g_strconcat(start, hash, NULL);
    bool is_input = readable && strstr(job->files->inputs, hash),
         is_page = text == job->files->html;
    bool was_ours = is_page ? job->files->is_ours || *job->old_list
                            : g_hash_table_contains(job->listed, name)
                                  || (job->files->is_ours && !*job->old_list);
    if (text ? readable && size == text->len && memcmp(found, text->str, size) == 0 : is_input)
        *action = KEEP;
    else if (is_input || !was_ours)
        return error_set(
            err, ERROR_INPUT,
            "%s is in the way and is %s; move it, then run 'spectrial report' on the folder", path,
            is_input ? "an input" : "not from an earlier report");
    else if (strstr(job->old_list, start)
                 ? !strstr(job->old_list, line)
                 : !(is_page ? job->files->is_ours : is_older_than_page(job, path)))
        *action = SET_ASIDE;
    return true;
}

static bool take_action(const Replacement *job, const char *name, Action action, Error *err)
{
    g_autofree char *path = g_build_filename(job->folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    const GString *text = new_text(job, name);
    if (action == KEEP)
        return true;
    if (action == SET_ASIDE && !file_set_aside(path, "edited", job->files->monitor, err))
        return false;
    if (!text)
        return g_unlink(path) == 0 || errno == ENOENT
               || error_set(err, ERROR_SYSTEM, "cannot remove %s: %s", path, g_strerror(errno));
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return error_set(err, ERROR_SYSTEM, "cannot make %s: %s", parent, g_strerror(errno));
    /* Parts are not synced one by one: that is slow, and they can be written again from the
     * results. */
    return parts_write_file(path, text, text == job->files->html, err);
}

/* The old and the new parts, sorted, and then the page. */
static GPtrArray *all_names(const Replacement *job)
{
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    gpointer name;
    for (g_hash_table_iter_init(&each, job->files->parts);
         g_hash_table_iter_next(&each, &name, NULL);)
        g_ptr_array_add(names, name);
    for (g_hash_table_iter_init(&each, job->listed); g_hash_table_iter_next(&each, &name, NULL);)
        if (!new_text(job, name))
            g_ptr_array_add(names, name);
    g_ptr_array_sort(names, text_compare);
    g_ptr_array_add(names, (gpointer)job->page_name);
    return names;
}

static GString *new_list(const Replacement *job, const GPtrArray *names)
{
    GString *list = g_string_new("# The files that the next report may replace.\n");
    for (guint i = 0; i < names->len; i++) {
        const GString *text = new_text(job, names->pdata[i]);
        g_autofree char *hash = text ? digest_hex(digest_of(text->str, text->len)) : NULL;
        if (text)
            g_string_append_printf(list, "%s %s\n", (const char *)names->pdata[i], hash);
    }
    return list;
}

bool parts_replace(const PageFiles *files, Error *err)
{
    g_autofree char *folder = g_path_get_dirname(files->path),
                    *page_name = g_path_get_basename(files->path);
    g_autofree char *list_path = g_strdup_printf("%s/.%s-files", folder, files->kind), *read = NULL;
    const char *old_list = g_file_get_contents(list_path, &read, NULL, NULL) ? read : "";
    g_autoptr(GHashTable) listed = listed_names(old_list);
    Replacement job = {files, folder, page_name, old_list, listed};
    g_autoptr(GPtrArray) names = all_names(&job);
    g_autofree Action *actions = g_new(Action, names->len);
    for (guint i = 0; i < names->len; i++)
        if (!choose_action(&job, names->pdata[i], &actions[i], err))
            return false;

    /* Old and new parts are both listed meanwhile, so that an interruption orphans none. */
    g_autoptr(GString) list = new_list(&job, names), both = g_string_new(old_list);
    bool ok = parts_write_file(list_path, g_string_append(both, list->str), false, err);
    for (guint i = 0; ok && i < names->len; i++)
        ok = take_action(&job, names->pdata[i], actions[i], err);
    return ok && parts_write_file(list_path, list, false, err);
}
