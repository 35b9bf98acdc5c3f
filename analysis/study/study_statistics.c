#include "analysis/study/study_statistics.h"

#include "analysis/stats/parametric.h"
#include "analysis/stats/rank_tests.h"
#include "analysis/study/answer.h"
#include "analysis/study/centres.h"
#include "analysis/study/family.h"
#include "analysis/study/selection.h"

static bool add_problem(const Scores *scores, const Centres *centres, int problem, Error *err)
{
    g_auto(Members) members = scores_members(scores, problem);
    g_auto(Matrix) rates = {0};

    if (members.count == 0)
        return error_set(err, ERROR_INPUT, "problem %s has no spectra",
                         scores->problem->texts[problem]);
    if (!error_rates(scores, &members, &rates, err)
        || !answer_fill(scores, &members, view_of(&rates), err))
        return false;
    centres_fill(scores, centres, &members, view_of(&rates));
    return true;
}

/** Friedman's test with problems as blocks, among the methods that every problem has. */
static void add_ranks(const Scores *scores)
{
    const Variable *ber = dataset_find(scores->group, "method_ber");
    g_autofree double *values = g_new0(double, ber->size), *ranks = g_new0(double, scores->methods);
    g_autofree Sample *samples = g_new0(Sample, scores->methods);
    g_autofree int *methods = g_new0(int, scores->methods);
    int used = 0;

    for (int m = 0; m < scores->methods; m++) {
        double *own = values + m * scores->problems;
        bool complete = true;

        for (int problem = 0; problem < scores->problems; problem++) {
            own[problem] = ber->doubles[AT(ber, problem, m)];
            complete &= !isnan(own[problem]);
        }
        methods[used] = m;
        samples[used] = (Sample){own, scores->problems};
        used += complete;
    }
    Friedman test = friedman(samples, used, ranks);
    Variable *rank =
        scores_add(scores, "friedman_rank", TYPE_DOUBLE, "method", "mean rank over problems");

    for (int i = 0; i < used; i++)
        rank->doubles[methods[i]] = ranks[i];
    *scores_add(scores, "friedman_chi2", TYPE_DOUBLE, "", "Friedman's chi squared")->doubles =
        test.chi2;
    *scores_add(scores, "friedman_df", TYPE_DOUBLE, "", "its degrees of freedom")->doubles =
        test.df;
    *scores_add_p(scores, "friedman_p", "", "p of Friedman's test", "one problem")->doubles =
        test.p;
    variable_put(scores_add_reason(scores, "friedman_reason", ""), 0, test.reason);
}

static bool add_normality(const Scores *scores, Error *err)
{
    const char *dimensions = CONFIGURATION " component";

    if (!dataset_find(scores->results, "coefficient"))
        return true;
    const Variable *coefficient = dataset_need(scores->results, "coefficient", TYPE_FLOAT,
                                               CONFIGURATION " component sample", err);
    if (!coefficient)
        return false;
    Variable *w = scores_add(scores, "coefficient_shapiro_w", TYPE_DOUBLE, dimensions,
                             "Shapiro-Wilk W of a source's coefficients");
    Variable *p = scores_add_p(scores, "coefficient_shapiro_p", dimensions,
                               "Shapiro-Wilk p of a source's coefficients", "one spectrum");
    Variable *reason = scores_add_reason(scores, "coefficient_shapiro_reason", dimensions);
    g_autofree double *values = g_new0(double, scores->samples);

    for (ptrdiff_t source = 0; source < w->size; source++) {
        const float *row = coefficient->floats + source * scores->samples;
        ptrdiff_t count = 0;

        for (int i = 0; i < scores->samples; i++)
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
    g_auto(Scores) scores = {0};
    g_auto(Centres) centres = {0};
    bool ok = scores_open(results, &scores, err) && families_add(&scores, err)
              && answer_define(&scores, err) && centres_define(&scores, &centres, err)
              && add_normality(&scores, err);

    for (int problem = 0; ok && problem < scores.problems; problem++)
        ok = add_problem(&scores, &centres, problem, err);
    if (ok)
        add_ranks(&scores);
    return ok;
}
