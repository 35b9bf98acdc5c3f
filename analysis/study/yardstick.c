#include "analysis/study/yardstick.h"

#include "analysis/stats/parametric.h"

void yardstick_define(const SavedStudy *study)
{
    if (!study->yardstick)
        return;
    statistic_add_estimate(study, "yardstick_mean_ber", "problem",
                           "BER of the LDA on the whole spectrum");
    statistic_add(study, "yardstick_wins", TYPE_SHORT, "problem",
                  "1 if it is below the selected BER by more than a standard error, and is not "
                  "among the pipelines tried");
}

static bool predicts_alike(const Members *members, const int16_t *folds, int fold, const int16_t *a,
                           const int16_t *b)
{
    for (int i = 0; i < members->count; i++) {
        int at = members->samples[i];

        if (folds[at] == fold && a[at] != b[at])
            return false;
    }
    return true;
}

/* Whether every fold had a pipeline of method none that predicts as the yardstick does. The
 * selection then allowed for it, and to prefer it afterwards would be to pick by the test error. */
static bool was_tried(const SavedStudy *study, const Members *members)
{
    int problem = members->problem;

    if (INDEX(study->source_count, 0) > 0) /* only none has a count of 0 */
        return false;
    for (int split = 0; split < split_count(study); split++) {
        int repeat = split / study->folds;
        bool found = false;

        for (int m = 0; m < study->methods && !found; m++)
            found = predicts_alike(
                members, study->test_fold->shorts + AT(study->test_fold, problem, repeat),
                split % study->folds, VALUES_AT(study->predicted, problem, m, 0, repeat),
                study->yardstick->shorts + AT(study->yardstick, problem, repeat));
        if (!found)
            return false;
    }
    return true;
}

void yardstick_fill(const Sampling *sampling)
{
    const SavedStudy *study = sampling->study;
    const Members *members = sampling->members;
    int problem = members->problem;

    if (!study->yardstick)
        return;
    const int16_t *theirs = study->yardstick->shorts + AT(study->yardstick, problem);
    const int16_t *ours = selected_classes(study, problem);
    const int16_t *folds = study->test_fold->shorts + AT(study->test_fold, problem);
    g_autofree double *gaps =
        g_new0(double, split_count(study)); /* of each fold's share of the BER */
    Estimate ber = ber_estimate(sampling, theirs);

    for (ptrdiff_t r = 0; r < study->repeats; r++)
        for (int i = 0; i < members->count; i++) {
            ptrdiff_t at = r * study->samples + members->samples[i];
            int truth = members->classes[i], gap = (ours[at] != truth) - (theirs[at] != truth);

            if (folds[at] >= 0 && ours[at] >= 0 && theirs[at] >= 0)
                gaps[r * study->folds + folds[at]] +=
                    (double)gap * study->folds / members->class_sizes[truth] / members->class_count;
        }
    CorrectedT test = corrected_t(gaps, split_count(study), test_over_train(study, problem));

    statistic_put_estimate(study, "yardstick_mean_ber", problem, ber);
    statistic_put(study, "yardstick_wins", problem,
                  ber.value < STATISTIC(study, "selected_ber", problem) - BER_TIE && !(test.t <= 1)
                      && !was_tried(study, members));
}
