#include "analysis/study/selection.h"

static bool is_candidate(const SavedStudy *study, int m, int k, int method, int count)
{
    if (method == ANY && count != ANY && study->counts_peaks->ints[m] == 1)
        return false;
    return (method == ANY || m == method) && (count == ANY || k == count);
}

int *select_inner(const SavedStudy *study, int problem, int method, int count)
{
    ptrdiff_t splits = split_count(study);
    g_autofree double *lowest = g_new0(double, splits);
    int *choices = g_new0(int, splits);

    for (ptrdiff_t s = 0; s < splits; s++)
        choices[s] = NO_CHOICE;
    for (int k = 0; k < study->counts; k++)
        for (int m = 0; m < study->methods; m++) {
            ptrdiff_t first = cell_offset(study, problem, m * study->counts + k, 0);

            if (!is_candidate(study, m, k, method, count))
                continue;
            for (ptrdiff_t s = 0; s < splits; s++) {
                double ber = study->inner_ber->doubles[first + s];

                if (study->failed->shorts[first + s] != 0)
                    continue;
                if (choices[s] == NO_CHOICE || ber < lowest[s] - BER_TIE) {
                    choices[s] = m * study->counts + k;
                    lowest[s] = isnan(ber) ? INFINITY : ber;
                }
            }
        }
    return choices;
}

/** Marks the repeat's wrong predictions; false if one is missing. */
static bool mark_errors(const SavedStudy *study, const Members *members, const int *choices,
                        int repeat, bool *wrong)
{
    const int16_t *folds =
        study->test_fold->shorts + AT(study->test_fold, members->problem, repeat);

    for (int i = 0; i < members->count; i++) {
        int sample = members->samples[i];
        int choice = folds[sample] < 0 ? NO_CHOICE
                                       : choices[(ptrdiff_t)repeat * study->folds + folds[sample]];

        if (choice == NO_CHOICE)
            return false;
        ptrdiff_t row =
            configuration_offset(study, members->problem, choice) * study->repeats + repeat;

        wrong[i] = study->predicted->shorts[row * study->samples + sample] != members->classes[i];
    }
    return true;
}

static void rates_of(const SavedStudy *study, const Members *members, int method, int count,
                     double *rates)
{
    g_autofree int *choices = select_inner(study, members->problem, method, count);
    g_autofree bool *wrong = g_new0(bool, members->count);
    int complete = 0;

    for (int repeat = 0; repeat < study->repeats; repeat++) {
        if (!mark_errors(study, members, choices, repeat, wrong))
            continue;
        complete++;
        for (int i = 0; i < members->count; i++)
            rates[i] += wrong[i];
    }
    for (int i = 0; i < members->count; i++)
        rates[i] = complete > 0 ? rates[i] / complete : NAN;
}

bool error_rates(const SavedStudy *study, const Members *members, Matrix *rates, Error *err)
{
    if (!matrix_alloc(rates, members->count, selected_column(study) + 1, err))
        return false;
    for (int m = 0; m < study->methods; m++) {
        for (int k = 0; k < study->counts; k++)
            rates_of(study, members, m, k, matrix_column(rates, m * study->counts + k));
        rates_of(study, members, m, ANY, matrix_column(rates, method_column(study, m)));
    }
    rates_of(study, members, ANY, ANY, matrix_column(rates, selected_column(study)));
    return true;
}
