#include "analysis/study/selection.h"

#include <string.h>

static bool is_better(const SavedStudy *study, ptrdiff_t cell, ptrdiff_t rival)
{
    const double *ber = study->inner_ber->doubles;

    if (isnan(ber[rival]))
        return !isnan(ber[cell]);
    if (!(fabs(ber[cell] - ber[rival]) <= BER_TIE))
        return ber[cell] < ber[rival];
    return study->inner_brier
           && study->inner_brier->doubles[cell] < study->inner_brier->doubles[rival] - BER_TIE;
}

bool is_candidate(const SavedStudy *study, Candidates among, int method)
{
    if (among.method != ANY)
        return method == among.method;
    if (among.recipe != ANY && study->recipes.of[method] != among.recipe)
        return false;
    if (among.decomposition != ANY)
        return study->decompositions.of[method] == among.decomposition;
    return among.count == ANY || study->counts_peaks->ints[method] != 1;
}

int *select_inner(const SavedStudy *study, int problem, Candidates among)
{
    ptrdiff_t splits = split_count(study);
    int *choices = g_new0(int, splits);

    for (ptrdiff_t s = 0; s < splits; s++)
        choices[s] = NO_CHOICE;
    for (int k = MAX(among.count, 0); k < (among.count == ANY ? study->counts : among.count + 1);
         k++)
        for (int m = 0; m < study->methods; m++) {
            ptrdiff_t first = cell_offset(study, problem, m * study->counts + k, 0);

            if (!is_candidate(study, among, m))
                continue;
            for (ptrdiff_t s = 0; s < splits; s++)
                if (study->failed->shorts[first + s] == 0
                    && (choices[s] == NO_CHOICE
                        || is_better(study, first + s, cell_offset(study, problem, choices[s], s))))
                    choices[s] = m * study->counts + k;
        }
    return choices;
}

void selected_predictions(const SavedStudy *study, const Members *members, Candidates among,
                          int16_t *predicted, double *posteriors)
{
    g_autofree int *choices = select_inner(study, members->problem, among);
    const int16_t *folds = study->test_fold->shorts + AT(study->test_fold, members->problem);
    ptrdiff_t size = (ptrdiff_t)study->repeats * study->samples;

    for (ptrdiff_t r = 0; r < study->repeats; r++)
        for (int i = 0; i < members->count; i++) {
            ptrdiff_t to = r * study->samples + members->samples[i];
            int choice = folds[to] < 0 ? NO_CHOICE : choices[r * study->folds + folds[to]];

            if (choice == NO_CHOICE)
                continue;
            ptrdiff_t from = configuration_offset(study, members->problem, choice) * size + to;

            predicted[to] = *(const int16_t *)variable_values(study->predicted, from);
            if (posteriors)
                memcpy(posteriors + to * study->classes,
                       variable_values(study->posterior, from * study->classes),
                       sizeof(double) * study->classes);
        }
}

int16_t *predictions_of(const SavedStudy *study, const Members *members, Candidates among)
{
    size_t size = sizeof(int16_t) * study->repeats * study->samples;
    int16_t *predicted = memset(g_malloc(size), -1, size);

    selected_predictions(study, members, among, predicted, NULL);
    return predicted;
}
