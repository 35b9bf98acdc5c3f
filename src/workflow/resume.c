#include "workflow/resume.h"

#include <string.h>

#include "parallel/share.h"
#include "store/journal.h"

/* A record with this key names the arithmetic of those that follow it. */
static const Digest ARITHMETIC_KEY = {0};

struct Ledger {
    const Study *study;
    const Folder *folder;
    Journal *journal;
    Results *results;
    Digest *keys;
    bool *finished;
    ptrdiff_t finished_count;
    char *arithmetic;  /* of the journal's latest records */
    char *own;         /* of this run */
    GHashTable *kinds; /* every arithmetic that the results hold */
};

static void mark_finished(Ledger *ledger, ptrdiff_t task)
{
    ledger->finished[task] = true;
    ledger->finished_count++;
    if (!g_hash_table_contains(ledger->kinds, ledger->arithmetic))
        g_hash_table_add(ledger->kinds, g_strdup(ledger->arithmetic));
}

static guint key_hash(gconstpointer key)
{
    guint hash = 0;
    memcpy(&hash, key, sizeof hash);
    return hash;
}

static gboolean key_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Digest)) == 0;
}

/* Tasks that depend on the same things share a key, and are chained. */
typedef struct {
    Ledger *ledger;
    GHashTable *by_key; /* to the task's place in ledger->keys */
    const Digest **twin;
} Replay;

static void replay_record(void *user, const Digest *key, const void *bytes, size_t size)
{
    Replay *replay = user;
    Ledger *ledger = replay->ledger;
    if (key_equal(key, &ARITHMETIC_KEY)) {
        g_free(ledger->arithmetic);
        ledger->arithmetic = g_utf8_make_valid(bytes, (gssize)size);
    }
    for (const Digest *match = g_hash_table_lookup(replay->by_key, key); match;
         match = replay->twin[match - ledger->keys]) {
        ptrdiff_t task = match - ledger->keys;
        Error misfit; /* then the task is computed again */
        if (!ledger->finished[task] && results_record(ledger->results, task, bytes, size, &misfit))
            mark_finished(ledger, task);
    }
}

static bool replay_journal(Ledger *ledger, Error *err)
{
    ptrdiff_t count = study_task_count(ledger->study);
    g_autoptr(GHashTable) by_key = g_hash_table_new(key_hash, key_equal);
    g_autofree const Digest **twin = g_new(const Digest *, count);
    for (ptrdiff_t task = 0; task < count; task++) {
        twin[task] = g_hash_table_lookup(by_key, &ledger->keys[task]);
        g_hash_table_insert(by_key, &ledger->keys[task], &ledger->keys[task]);
    }
    g_autofree char *path = folder_file(ledger->folder, FOLDER_JOURNAL);
    ledger->journal = journal_open(path, replay_record, &(Replay){ledger, by_key, twin}, err);
    return ledger->journal != NULL;
}

static char *list_kinds(const Ledger *ledger)
{
    g_autoptr(GList) kinds =
        g_list_sort(g_hash_table_get_keys(ledger->kinds), (GCompareFunc)g_strcmp0);
    GString *text = g_string_new(NULL);
    for (const GList *kind = kinds; kind; kind = kind->next)
        g_string_append_printf(text, "%s%s", kind->prev ? ", " : "", (const char *)kind->data);
    return g_string_free(text, FALSE);
}

static bool holds_other_arithmetic(const Ledger *ledger)
{
    return g_hash_table_size(ledger->kinds)
           > (g_hash_table_contains(ledger->kinds, ledger->own) ? 1 : 0);
}

static void tell_reuse(const Ledger *ledger, const Monitor *monitor)
{
    ptrdiff_t count = study_task_count(ledger->study);
    if (journal_damage(ledger->journal) && ledger->finished_count < count)
        monitor_note(monitor, "%zu bytes of the journal are damaged; their tasks are redone",
                     journal_damage(ledger->journal));
    monitor_note(monitor, "Reused %td of %td tasks; %td to compute", ledger->finished_count, count,
                 count - ledger->finished_count);
    g_autofree char *kinds = list_kinds(ledger);
    if (holds_other_arithmetic(ledger))
        monitor_note(monitor,
                     "The reused tasks were computed with %s and this run uses %s, which rounds "
                     "differently; results.nc records that",
                     kinds, ledger->own);
}

Ledger *ledger_open(const Study *study, const Folder *folder, const Monitor *monitor, Error *err)
{
    g_autoptr(Ledger) ledger = g_new0(Ledger, 1);
    ledger->study = study;
    ledger->folder = folder;
    ledger->keys = study_task_keys(study);
    ledger->finished = g_new0(bool, study_task_count(study));
    ledger->arithmetic = g_strdup("unknown");
    ledger->own = share_arithmetic();
    ledger->kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ledger->results = results_new(study, err);
    if (!ledger->results || !replay_journal(ledger, err))
        return NULL;
    tell_reuse(ledger, monitor);
    return g_steal_pointer(&ledger);
}

void ledger_close(Ledger *ledger)
{
    if (!ledger)
        return;
    journal_close(ledger->journal);
    results_free(ledger->results);
    g_hash_table_unref(ledger->kinds);
    g_free(ledger->own);
    g_free(ledger->arithmetic);
    g_free(ledger->finished);
    g_free(ledger->keys);
    g_free(ledger);
}

ptrdiff_t ledger_finished(const Ledger *ledger)
{
    return ledger->finished_count;
}

Task *ledger_missing(const Ledger *ledger, ptrdiff_t *count)
{
    Task *tasks = g_new(Task, study_task_count(ledger->study) - ledger->finished_count);
    *count = 0;
    for (ptrdiff_t task = 0; task < study_task_count(ledger->study); task++)
        if (!ledger->finished[task])
            tasks[(*count)++] = (Task){task, study_task_info(ledger->study, task).cost};
    return tasks;
}

static bool declare_arithmetic(Ledger *ledger, Error *err)
{
    if (strcmp(ledger->arithmetic, ledger->own) == 0)
        return true;
    g_free(ledger->arithmetic);
    ledger->arithmetic = g_strdup(ledger->own);
    return journal_append(ledger->journal, &ARITHMETIC_KEY, ledger->own, strlen(ledger->own), err);
}

bool ledger_record(Ledger *ledger, ptrdiff_t task, const void *outcome, size_t size, Error *err)
{
    bool ok = results_record(ledger->results, task, outcome, size, err)
              && declare_arithmetic(ledger, err)
              && journal_append(ledger->journal, &ledger->keys[task], outcome, size, err);
    if (ok)
        mark_finished(ledger, task);
    return ok;
}

bool ledger_tend(Ledger *ledger, Error *err)
{
    return folder_still_held(ledger->folder, err) && journal_sync_if_due(ledger->journal, err);
}

bool ledger_sync(Ledger *ledger, Error *err)
{
    return journal_sync(ledger->journal, err);
}

Dataset *ledger_results(Ledger *ledger, Error *err)
{
    Dataset *results = results_finish(ledger->results, err);
    g_autofree char *kinds = list_kinds(ledger);
    if (results && holds_other_arithmetic(ledger))
        dataset_set_attribute(results, "instruction_set", kinds);
    return results;
}
