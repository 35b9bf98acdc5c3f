#include "analysis/evaluation/verdict.h"

#include <math.h>

#include "analysis/plot/number.h"
#include "core/text.h"
#include "core/text_table.h"

enum { NAMES_SHOWN = 8, CENTRES_FOR_SPREAD = 5 };
/* About 1% of ordinary new spectra are flagged. */
static const double MANY_UNLIKE = 0.1;

#define SAY(list, ...) g_ptr_array_add(list, g_strdup_printf(__VA_ARGS__))

static const char *spectra(double count)
{
    return count == 1 ? "spectrum" : "spectra";
}

static char *with_interval(Estimate estimate)
{
    return g_strdup_printf("%s (95%% interval %s to %s)", number_fixed(estimate.value, 3).text,
                           number_fixed(estimate.low, 3).text, number_fixed(estimate.high, 3).text);
}

static void say_spread(const Evaluation *e, GPtrArray *out)
{
    Estimate next = ESTIMATE(interval_of(e->dataset, "next_centre_ber"), 0);
    double p = NUMBER(dataset_find(e->dataset, "q_p"), 0);
    SAY(out, "The next centre's BER should lie between %s and %s (95%% prediction interval).",
        number_fixed(next.low, 3).text, number_fixed(next.high, 3).text);
    SAY(out, "The centres %s (I² = %s, Cochran's Q = %s, p %s%s).",
        p <= 0.05 ? "differ by more than chance" : "are not shown to differ",
        number_percent(NUMBER(dataset_find(e->dataset, "i2"), 0)).text,
        number_fixed(NUMBER(dataset_find(e->dataset, "q"), 0), 2).text,
        number_p(p).text[0] == '<' ? "" : "= ", number_p(p).text);
}

static void say_expected(const Evaluation *e, Estimate ber, GPtrArray *out)
{
    Estimate expected = ESTIMATE(e->expected, 0);
    if (isnan(expected.value)) {
        SAY(out, "The model records no study, so there is no expected error to compare with.");
        return;
    }
    g_autofree char *text = with_interval(expected);
    SAY(out, "The study expected %s, by %s validation. %s", text,
        dataset_attribute(e->dataset, "study_validation"),
        evaluation_classes_seen(e, -1) < e->classes
            ? "That is over all the classes, so the two cannot be compared directly."
        : ber.low > expected.high ? "The model does worse here: the intervals do not overlap."
        : ber.high < expected.low ? "The model does better here: the intervals do not overlap."
                                  : "The intervals overlap.");
}

GPtrArray *evaluation_answer(const Evaluation *e)
{
    GPtrArray *out = g_ptr_array_new_with_free_func(g_free);
    Estimate ber = ESTIMATE(e->scores[SCORE_BER], 0);
    g_autofree char *text = with_interval(ber);
    double count = evaluation_spectra(e, -1), patients = NUMBER(e->sums[SUM_PATIENTS], 0);
    double chance = 1 - 1.0 / e->classes;
    bool pooled = evaluation_is_pooled(e);
    g_autofree char *centres = g_strdup_printf(" at %d centres", e->sites);
    SAY(out,
        "The %sbalanced error rate (BER) is %s, on %.0f %s of %.0f patient%s%s. Guessing gives "
        "%s%s.",
        pooled ? "random-effects " : "", text, count, spectra(count), patients,
        patients == 1 ? "" : "s", e->sites > 1 ? centres : "", number_fixed(chance, 3).text,
        ber.high < chance ? "" : ", and the model is not shown to do better");
    if (pooled)
        say_spread(e, out);
    say_expected(e, ber, out);
    return out;
}

static void say_left_out(const Evaluation *e, GPtrArray *out)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (int c = 0; c < e->others; c++)
        SAY(others, "%s (%.0f)", TEXT(e->other_names, c),
            total_over(e->other_confusion, PLACE(c), 1, 1).sum);
    g_autofree char *list = text_list(others, NAMES_SHOWN);
    double unlabelled = NUMBER(e->sums[SUM_UNLABELLED], 0), empty = NUMBER(e->sums[SUM_EMPTY], 0);
    if (e->others)
        SAY(out, "Spectra of classes that the model lacks are counted apart, in no error: %s.",
            list);
    if (unlabelled > 0)
        SAY(out, "Left out for having no class: %.0f %s.", unlabelled, spectra(unlabelled));
    if (empty > 0)
        SAY(out, "Left out for being all zero: %.0f %s.", empty, spectra(empty));
}

static void say_missing_classes(const Evaluation *e, GPtrArray *out)
{
    g_autoptr(GPtrArray) classes = g_ptr_array_new(), sites = g_ptr_array_new();
    int seen = evaluation_classes_seen(e, -1);
    for (int c = 0; c < e->classes; c++)
        if (!(NUMBER(e->sums[SUM_CLASS_PATIENTS], c) > 0))
            g_ptr_array_add(classes, (gpointer)TEXT(e->class_names, c));
    for (int site = 0; site < e->sites; site++)
        if (evaluation_classes_seen(e, site) < seen)
            g_ptr_array_add(sites, (gpointer)label_text(TEXT(e->site_names, site)));
    g_autofree char *absent = text_list(classes, NAMES_SHOWN);
    g_autofree char *partial = text_list(sites, NAMES_SHOWN);
    if (classes->len)
        SAY(out, "No spectrum is of class %s, so the BER covers %d of the model's %d classes.",
            absent, seen, e->classes);
    if (sites->len)
        SAY(out,
            "A centre's BER covers the classes that it has, and some are missing at %s. Compare "
            "centres by their sensitivities too.",
            partial);
}

static void say_unlike(const Evaluation *e, GPtrArray *out)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free);
    for (int site = 0; site < e->sites; site++) {
        double unlike = NUMBER(e->site_sums[SUM_UNLIKE], site), all = evaluation_spectra(e, site);
        const char *name = TEXT(e->site_names, site);
        if (unlike > 1 && unlike > MANY_UNLIKE * all)
            SAY(sites, "%.0f of %.0f%s%s", unlike, all, *name ? " at " : "", name);
    }
    g_autofree char *list = text_list(sites, NAMES_SHOWN);
    double unharmonised = NUMBER(e->sums[SUM_UNHARMONISED], 0);
    if (sites->len)
        SAY(out,
            "Many spectra are unlike the training spectra (%s), which may point to another "
            "protocol. They count in the error.",
            list);
    if (unharmonised > 0)
        SAY(out, "Not harmonised, as training did not see their centre or batch: %.0f %s.",
            unharmonised, spectra(unharmonised));
}

GPtrArray *evaluation_cautions(const Evaluation *e)
{
    GPtrArray *out = g_ptr_array_new_with_free_func(g_free);
    say_left_out(e, out);
    say_missing_classes(e, out);
    say_unlike(e, out);
    if (evaluation_is_pooled(e) && e->sites < CENTRES_FOR_SPREAD)
        SAY(out, "%d centres say little of how centres vary, so the prediction interval is rough.",
            e->sites);
    if (!evaluation_is_pooled(e) && e->sites > 1)
        SAY(out, "The interval holds for these centres; `spectrial pool` gives one for the next.");
    return out;
}

static void append_lines(GPtrArray *lines, GString *out)
{
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(out, "%s\n", (char *)lines->pdata[i]);
    g_ptr_array_unref(lines);
}

static void add_estimate(TextTable *table, Estimate estimate)
{
    text_table_interval(table, "%.3f", estimate.value, estimate.low, estimate.high);
}

static void append_tables(const Evaluation *e, GString *out)
{
    TextTable *table =
        text_table_new("class|patients|sensitivity [95%]|specificity [95%]|AUC [95%]");
    for (int c = 0; c < e->classes; c++) {
        text_table_add(table, TEXT(e->class_names, c));
        text_table_number(table, "%.0f", NUMBER(e->sums[SUM_CLASS_PATIENTS], c));
        for (int s = SCORE_SENSITIVITY; s < SCORE_COUNT; s++)
            add_estimate(table, ESTIMATE(e->scores[s], c));
    }
    text_table_finish(table, out);
    if (e->sites < 2)
        return;
    table = text_table_new("centre|patients|BER [95%]");
    for (int site = 0; site < e->sites; site++) {
        text_table_add(table, label_text(TEXT(e->site_names, site)));
        text_table_number(table, "%.0f", NUMBER(e->site_sums[SUM_PATIENTS], site));
        add_estimate(table, ESTIMATE(e->site_scores[SCORE_BER], site));
    }
    text_table_finish(table, out);
}

char *evaluation_summary(const Evaluation *evaluation)
{
    GString *out = g_string_new(NULL);
    if (dataset_is_simulated(evaluation->dataset))
        g_string_append(out, "These spectra are simulated.\n");
    append_lines(evaluation_answer(evaluation), out);
    append_tables(evaluation, out);
    append_lines(evaluation_cautions(evaluation), out);
    return g_string_free(out, FALSE);
}
