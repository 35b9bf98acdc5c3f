/* What negative intensities mean for a job's methods. */
#include "core/text.h"
#include "pipeline/variants.h"
#include "steps/sign_rule.h"
#include "study/study.h"

enum { METHODS_NAMED = 10 };

void study_tell_signs(const Settings *settings, const Cohort *cohort, const GArray *variants,
                      const Monitor *monitor)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint v = 0; v < variants->len; v++) {
        const Method *method = g_array_index(variants, Variant, v).method;
        if (!(method->traits & SIGNED) && !g_ptr_array_find(names, method->name, NULL))
            g_ptr_array_add(names, (gpointer)method->name);
    }
    if (!monitor || names->len == 0)
        return;
    SignRule sign;
    sign_rule_learn(settings->negatives, cohort->intensity, &sign);
    g_autofree char *effect = sign_rule_describe(&sign), *list = text_list(names, METHODS_NAMED);
    if (effect)
        monitor_note(monitor, "%s for %s", effect, list);
    sign_rule_free(&sign);
}
