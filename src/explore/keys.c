/* All that the outcome of an exploration's task depends on. */
#include "explore/exploration.h"
#include "settings/rows.h"

/* Raise it when the folds, the measures or a keyed setting's default change. */
enum { OUTCOME_VERSION = 1 };

static Digest shared_digest(const Exploration *exploration)
{
    const Cohort *cohort = exploration->cohort;
    unsigned groups = GROUP_PREPROCESS | GROUP_MODEL | GROUP_RANDOM | GROUP_EXPLORE;
    Hasher *hasher = hasher_new();

    hasher_add(hasher, (int[]){OUTCOME_VERSION, G_BYTE_ORDER}, 2 * sizeof(int));
    hasher_add(hasher, cohort->axis.values, sizeof(double) * cohort->axis.count);
    for (int b = 0; b < cohort->axis.block_count; b++)
        hasher_add(hasher, &cohort->axis.blocks[b].start, sizeof(ptrdiff_t));
    for (int i = 0; i < cohort_size(cohort); i++) {
        hasher_add(hasher, view_column(cohort->intensity, i),
                   sizeof(double) * cohort->intensity.rows);
        for (Label label = 0; label < LABEL_COUNT; label++)
            hasher_add_text(hasher, cohort->labels[label] ? cohort_label(cohort, label, i) : "\n");
    }
    for (const SettingRow *row = setting_rows; row->key; row++) {
        g_autofree char *value = row->group & groups && !(row->group & UNKEYED)
                                     ? settings_changed_value(exploration->settings, row->key)
                                     : NULL;

        hasher_add_text(hasher, value ? row->key : "");
        hasher_add_text(hasher, value ? value : "");
    }
    return hasher_finish(hasher);
}

Digest *exploration_task_keys(const Exploration *exploration)
{
    Digest shared = shared_digest(exploration), *keys = g_new(Digest, exploration->tasks->len);

    for (guint t = 0; t < exploration->tasks->len; t++) {
        const StudyTask *task = exploration_task(exploration, t);
        Hasher *hasher = hasher_new();

        hasher_add(hasher, &shared, sizeof shared);
        for (int c = 0; c < task->total; c++) {
            const Variant *variant = task->configurations[c].variant;
            Pipeline pipeline = pipeline_of(variant->settings, variant->method);
            int numbers[] = {task->configurations[c].count, variant->iterations,
                             variant->precision};

            hasher_add_text(hasher, variant->label);
            hasher_add(hasher, variant->options, sizeof variant->options);
            hasher_add(hasher, numbers, sizeof numbers);
            for (int s = 0; s < STAGE_COUNT; s++)
                if (pipeline.stages[s])
                    hasher_add(hasher, &pipeline.stages[s]->version, sizeof(int));
        }
        keys[t] = hasher_finish(hasher);
    }
    return keys;
}
