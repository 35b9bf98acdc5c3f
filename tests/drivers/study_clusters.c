/* Prints the k-means labels that a study's fits start from, so that an oracle can start alike.
 *
 * Usage: study_clusters [job JOB.yaml] [KEY VALUE]...
 * Each line holds problem, method, source count, repeat, fold and the training spectra's labels. */
#include <stdio.h>
#include <string.h>

#include "core/libraries.h"
#include "methods/factorisation/starts.h"
#include "study/tasks.h"

/* Takes the place of a method's fit, so it gets the very spectra and stream that the fit would. */
static bool print_start(const Training *train, int k, G_GNUC_UNUSED Fit *model, Error *err)
{
    g_auto(Matrix) membership = {0};
    if (!start_clusters(train, k, NULL, &membership, NULL, err))
        return false;
    for (ptrdiff_t j = 0; j < membership.rows; j++)
        for (int c = 0; c < k; c++)
            if (matrix_column(&membership, c)[j] > 1)
                printf(" %d", c);
    return error_set(err, ERROR_NUMERIC, "only the start was wanted");
}

static bool print_task(Study *study, ptrdiff_t index, Error *err)
{
    const StudyTask *task = study_task(study, index);
    Variant *variant = (Variant *)task->configurations->variant;
    const Method *method = variant->method;
    if (method->traits & DETERMINISTIC || task->fold == WHOLE_PROBLEM)
        return true;
    Method stand_in = *method;
    stand_in.fit = print_start;
    stand_in.fit_together = NULL;
    g_autoptr(GByteArray) outcome = g_byte_array_new();
    printf("%s %s %d %d %d", study->designs[task->problem].problem->name, variant->label,
           task->configurations->count, task->repeat, task->fold);
    variant->method = &stand_in;
    bool ok = study_task_run(study, index, 0, NULL, NULL, outcome, err);
    variant->method = method;
    puts("");
    return ok;
}

static bool print_study(char **words, Error *err)
{
    g_autoptr(Settings) settings = settings_new();
    for (; words[0] && words[1]; words += 2)
        if (strcmp(words[0], "job") == 0 ? !settings_load(settings, words[1], err)
                                         : !settings_set(settings, words[0], words[1], err))
            return false;
    g_autoptr(Cohort) cohort = study_cohort(settings, NULL, NULL, err);
    g_autoptr(Study) study = cohort ? study_new(settings, cohort, NULL, err) : NULL;
    for (ptrdiff_t t = 0; study && t < study_task_count(study); t++)
        if (!print_task(study, t, err))
            return false;
    return study != NULL;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    Error err = {0};
    G_GNUC_UNUSED g_auto(LibraryUse) use = libraries_enter();
    if (print_study(argv + 1, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
