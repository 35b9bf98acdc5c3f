#include "steps/recipes.h"

#include "core/text.h"
#include "settings/rows.h"

enum { MAX_RECIPES = 1000 };

#define EACH_LISTED(row)                                                                           \
    for (const SettingRow *(row) = next_listed(setting_rows); (row)->key;                          \
         (row) = next_listed((row) + 1))

static const SettingRow *next_listed(const SettingRow *row)
{
    while (row->key && !(row->group & LISTED))
        row++;
    return row;
}

/* Never empty: the default stands in for a setting that was not given. */
static GPtrArray *values_of(const Settings *settings, const SettingRow *row)
{
    Error unused; /* they were checked when set */
    const Node *given = settings->given[row - setting_rows];
    if (given)
        return node_words(given, row->key, &unused);
    GPtrArray *values = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    g_ptr_array_add(values, node_new(NODE_TEXT, row->fallback, ""));
    return values;
}

static bool is_list(const Settings *settings, const SettingRow *row)
{
    g_autoptr(GPtrArray) values = values_of(settings, row);
    return values->len > 1;
}

GPtrArray *recipes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)settings_free);
}

bool recipes_expand(const Settings *settings, GPtrArray *recipes, Error *err)
{
    EACH_LISTED(row)
    {
        g_autoptr(GPtrArray) values = values_of(settings, row);
        if (values->len == 1)
            continue;
        g_autoptr(Settings) narrowed = settings_copy(settings);
        for (guint i = 0; i < values->len; i++) {
            if (recipes->len >= MAX_RECIPES)
                return error_set(err, ERROR_INPUT, "%s: a job may have at most %d pipelines",
                                 settings_place(settings, row->key), MAX_RECIPES);
            if (!settings_set_node(narrowed, row->key, values->pdata[i], err)
                || !recipes_expand(narrowed, recipes, err))
                return false;
        }
        return true;
    }
    g_ptr_array_add(recipes, settings_copy(settings));
    return true;
}

bool recipe_read(Settings *recipe, const Node *entry, Error *err)
{
    if (entry->kind != NODE_MAP)
        return node_error(entry, err,
                          "a recipe names steps with values, such as {derivative: 2, normalise: "
                          "snv}; {} is the plain one");
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    EACH_LISTED(row)
    g_ptr_array_add(keys, (gpointer)row->key);
    for (guint i = 0; i < entry->items->len; i++) {
        const Node *item = entry->items->pdata[i];
        const SettingRow *row = setting_row(item->key);
        if (!row || !(row->group & LISTED))
            return node_unknown(item, "step", item->key, (const char *const *)keys->pdata, err);
        if (!settings_set_node(recipe, row->key, item, err))
            return false;
    }
    return true;
}

char *recipe_text(const Settings *recipe, const Settings *job, bool steps_only)
{
    GString *text = g_string_new(NULL);
    EACH_LISTED(row)
    {
        g_autoptr(GPtrArray) own = values_of(recipe, row), plain = values_of(job, row);
        const char *value = ((const Node *)own->pdata[0])->text;
        bool unscaled = row->offset == offsetof(Settings, scale) && recipe->scale == SCALE_NONE
                        && (plain->len > 1 || job->scale < 0);
        if (text_same_name(value,
                           plain->len > 1 ? row->fallback : ((const Node *)plain->pdata[0])->text)
            || (steps_only && (unscaled || row->offset == offsetof(Settings, shrinkage))))
            continue;
        g_string_append_printf(text, "%s%s=%s", text->len ? "," : "", row->key, value);
    }
    return g_string_free(text, FALSE);
}

bool recipe_apply(Settings *recipe, const char *text, const Settings *kept, Error *err)
{
    g_auto(GStrv) pairs = g_strsplit(text, ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (!sides[0] || !sides[1] || !setting_row(sides[0]))
            return error_set(err, ERROR_INPUT, "'%.200s' is no recipe", text);
        if (!(kept && settings_given(kept, sides[0]))
            && !settings_set(recipe, sides[0], sides[1], err))
            return false;
    }
    return true;
}

bool recipe_freeze(Settings *job, const char *text, const Settings *kept, Error *err)
{
    EACH_LISTED(row)
    if (is_list(job, row) && !(kept && settings_given(kept, row->key))
        && !settings_set(job, row->key, "", err))
        return false;
    return settings_set(job, "recipes", "none", err) && recipe_apply(job, text, kept, err);
}

bool recipes_are_automatic(const Settings *job)
{
    return job->recipes ? job->recipes->text && text_same_name(job->recipes->text, "auto")
                        : !job->methods;
}

bool recipes_vary(const Settings *job, const char *key)
{
    const SettingRow *row = setting_row(key);
    for (guint r = 0; job->recipes && r < node_count(job->recipes); r++)
        for (guint i = 0; i < node_item(job->recipes, r)->items->len; i++) {
            const Node *item = node_item(job->recipes, r)->items->pdata[i];
            if (item->key && setting_row(item->key) == row)
                return true;
        }
    /* The default recipes neither remove a baseline nor harmonise. */
    bool searched = row->group & GROUP_PREPROCESS && row->offset != offsetof(Settings, baseline);
    return is_list(job, row)
           || (recipes_are_automatic(job) && searched && !settings_given(job, key));
}

bool recipes_refuse(const Settings *job, const char *command, Error *err)
{
    EACH_LISTED(row)
    if (recipes_vary(job, row->key))
        return error_set(err, ERROR_INPUT,
                         "%s: %s takes one value of %s; only run chooses among lists and recipes",
                         settings_place(job, is_list(job, row) ? row->key : "recipes"), command,
                         row->key);
    return true;
}
