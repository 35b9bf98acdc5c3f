#include "analysis/study/study_statistics.h"

#include "analysis/stats/parametric.h"
#include "analysis/stats/rank_tests.h"
#include "analysis/study/answer.h"
#include "analysis/study/centres.h"
#include "analysis/study/classes.h"
#include "analysis/study/factors.h"
#include "analysis/study/family.h"
#include "analysis/study/learning.h"
#include "analysis/study/pooled_ranks.h"

static bool add_problem(const SavedStudy *study, int problem, Error *err)
{
    g_auto(Members) members = members_of(study, problem);

    if (members.count == 0)
        return error_set(err, ERROR_INPUT, "problem %s has no spectra",
                         study->problem->texts[problem]);
    classes_fill(study, &members);
    answer_fill(study, &members);
    factors_fill(study, &members);
    learning_fill(study, &members);
    centres_fill(study, &members);
    return true;
}

/** Friedman's test with problems as blocks, among the methods that every problem has. */
static void add_ranks(const SavedStudy *study)
{
    const Variable *ber = statistic(study, "decomposition_ber");
    g_autofree double *values = g_new0(double, ber->size), *ranks = g_new0(double, study->methods);
    g_autofree Sample *samples = g_new0(Sample, study->methods);
    g_autofree int *methods = g_new0(int, study->methods);
    int used = 0;

    for (int m = 0; m < study->decompositions.count; m++) {
        double *own = values + m * study->problems;
        bool complete = true;

        for (int problem = 0; problem < study->problems; problem++) {
            own[problem] = ber->doubles[AT(ber, problem, m)];
            complete &= !isnan(own[problem]);
        }
        methods[used] = m;
        samples[used] = (Sample){own, study->problems};
        used += complete;
    }
    Friedman test = friedman(samples, used, ranks);
    Variable *rank = statistic_add(study, "friedman_rank", TYPE_DOUBLE, compared_dimension(study),
                                   "mean rank over problems");

    for (int i = 0; i < used; i++)
        rank->doubles[methods[i]] = ranks[i];
    *statistic_add(study, "friedman_chi2", TYPE_DOUBLE, "", "Friedman's chi squared")->doubles =
        test.chi2;
    *statistic_add(study, "friedman_df", TYPE_DOUBLE, "", "its degrees of freedom")->doubles =
        test.df;
    *statistic_add_p(study, "friedman_p", "", "p of Friedman's test", "one problem")->doubles =
        test.p;
    variable_put(statistic_add_reason(study, "friedman_reason", ""), 0, test.reason);
}

static bool add_normality(const SavedStudy *study, Error *err)
{
    const char *dimensions = CONFIGURATION " component";

    if (!dataset_find(study->file.dataset, "coefficient"))
        return true;
    const Variable *coefficient = dataset_need(study->file.dataset, "coefficient", TYPE_FLOAT,
                                               CONFIGURATION " component sample", err);
    if (!coefficient)
        return false;
    Variable *w = statistic_add(study, "coefficient_shapiro_w", TYPE_DOUBLE, dimensions,
                                "Shapiro-Wilk W of a source's coefficients");
    Variable *p = statistic_add_p(study, "coefficient_shapiro_p", dimensions,
                                  "Shapiro-Wilk p of a source's coefficients", "one spectrum");
    Variable *reason = statistic_add_reason(study, "coefficient_shapiro_reason", dimensions);
    g_autofree double *values = g_new0(double, study->samples);

    for (ptrdiff_t source = 0; source < w->size; source++) {
        const float *row = variable_values(coefficient, source * study->samples);
        ptrdiff_t count = 0;

        for (int i = 0; i < study->samples; i++)
            if (isfinite(row[i]))
                values[count++] = row[i];
        if (count == 0)
            continue;
        Shapiro test = shapiro_wilk(values, count);

        w->doubles[source] = test.w;
        p->doubles[source] = test.p;
        variable_put(reason, source, test.reason);
    }
    return true;
}

bool statistics_add(Dataset *results, Error *err)
{
    g_auto(SavedStudy) study = {0};
    Dataset *group = dataset_add_group(results, "statistics");
    const char *reasons[REASON_COUNT];

    for (int r = 0; r < REASON_COUNT; r++)
        reasons[r] = reason_text(r);
    dataset_add_text_coordinate(group, "reason", reasons, REASON_COUNT, "why a test is undefined");
    bool ok = saved_study_open(results, &study, err) && factors_define(&study, err)
              && families_add(&study, err) && answer_define(&study, err)
              && add_normality(&study, err);

    if (ok) {
        classes_define(&study);
        centres_define(&study);
        learning_define(&study);
    }
    for (int problem = 0; ok && problem < study.problems; problem++)
        ok = add_problem(&study, problem, err);
    if (ok) {
        add_ranks(&study);
        pooled_ranks_add(&study);
    }
    return ok;
}
