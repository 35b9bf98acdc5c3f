#include "analysis/study/family.h"

#include "analysis/stats/group_tests.h"
#include "analysis/study/measures.h"
#include "analysis/study/selection.h"

typedef enum { WHOLE, BY_GROUP, BY_PAIR } Extent;
typedef enum { NUMBER, UNGAN_P, FOLD_P, CAUSE } Kind;

typedef enum {
#define FIELD(id, name, extent, kind, meaning) id,
#include "analysis/study/family.def"
#undef FIELD
    FIELD_COUNT
} Field;

static const struct {
    const char *name, *meaning;
    Extent extent;
    Kind kind;
} fields[] = {
#define FIELD(id, name, extent, kind, meaning) {name, meaning, extent, kind},
#include "analysis/study/family.def"
#undef FIELD
};

typedef struct {
    const SavedStudy *study;
    bool of_methods;
    int groups, observations; /* the latter per group */
    Variable *variables[FIELD_COUNT];
    ptrdiff_t row; /* the problem and measure at hand */
} Family;

static Family family_define(const SavedStudy *study, bool of_methods)
{
    Family family = {.study = study,
                     .of_methods = of_methods,
                     .groups = of_methods ? study->decompositions.count : study->counts,
                     .observations = of_methods ? study->counts : study->decompositions.count};
    const char *group = of_methods ? compared_dimension(study) : "source_count";
    g_autofree char *by_group = g_strconcat("problem measure ", group, NULL);
    g_autofree char *by_pair = g_strconcat(by_group, " other_", group, NULL);
    const char *extents[] = {
        [WHOLE] = "problem measure", [BY_GROUP] = by_group, [BY_PAIR] = by_pair};
    const char *units[] = {[UNGAN_P] = of_methods
                                           ? "the mean over folds and repeats at one source count"
                                           : "the mean over folds and repeats of one method",
                           [FOLD_P] = measure_unit_name(study)};

    for (int f = 0; f < FIELD_COUNT; f++) {
        g_autofree char *name =
            g_strconcat(of_methods ? "methods_" : "counts_", fields[f].name, NULL);
        const char *dimensions = extents[fields[f].extent];

        if (fields[f].kind == NUMBER)
            family.variables[f] =
                statistic_add(study, name, TYPE_DOUBLE, dimensions, fields[f].meaning);
        else if (fields[f].kind == CAUSE)
            family.variables[f] = statistic_add_reason(study, name, dimensions);
        else
            family.variables[f] =
                statistic_add_p(study, name, dimensions, fields[f].meaning, units[fields[f].kind]);
    }
    return family;
}

static void put_whole(const Family *family, Field field, double value)
{
    variable_put(family->variables[field], family->row, value);
}

static void put_group(const Family *family, Field field, int group, double value)
{
    variable_put(family->variables[field], family->row * family->groups + group, value);
}

/** `mirrored` is the value with the two groups exchanged. */
static void put_pair(const Family *family, Field field, const PairTests *pair, double value,
                     double mirrored)
{
    ptrdiff_t n = family->groups, first = family->row * n * n;

    variable_put(family->variables[field], first + pair->a * n + pair->b, value);
    variable_put(family->variables[field], first + pair->b * n + pair->a, mirrored);
}

static void put_both(const Family *family, Field field, const PairTests *pair, double value)
{
    put_pair(family, field, pair, value, value);
}

static void put_overall(const Family *family, const GroupTests *tests, const Group *groups)
{
    put_whole(family, ANOVA_F, tests->anova.f);
    put_whole(family, ANOVA_P, tests->anova.p);
    put_whole(family, ANOVA_ETA2, tests->anova.eta2);
    put_whole(family, ANOVA_BETWEEN, tests->anova.df_between);
    put_whole(family, ANOVA_WITHIN, tests->anova.df_within);
    put_whole(family, ANOVA_REASON, tests->anova.reason);
    put_whole(family, RESIDUAL_W, tests->residuals.w);
    put_whole(family, RESIDUAL_P, tests->residuals.p);
    put_whole(family, RESIDUAL_REASON, tests->residuals.reason);
    put_whole(family, FRIEDMAN_CHI2, tests->friedman.chi2);
    put_whole(family, FRIEDMAN_DF, tests->friedman.df);
    put_whole(family, FRIEDMAN_P, tests->friedman.p);
    put_whole(family, FRIEDMAN_REASON, tests->friedman.reason);
    for (int g = 0; g < family->groups; g++) {
        put_group(family, GROUP_SIZE, g, (double)groups[g].moments.size);
        put_group(family, GROUP_MEAN, g, groups[g].moments.mean);
        put_group(family, GROUP_SD, g, groups[g].moments.sd);
    }
}

static void put_ungan_pair(const Family *family, const PairTests *pair, const Group *groups)
{
    double u = pair->mann_whitney.statistic, t = pair->wilcoxon.statistic;
    double products = (double)(groups[pair->a].moments.size * groups[pair->b].moments.size);
    double ranked = (double)pair->wilcoxon_pairs;

    put_pair(family, DIFFERENCE, pair, pair->difference, -pair->difference);
    put_pair(family, TUKEY_LOW, pair, pair->tukey.low, -pair->tukey.high);
    put_pair(family, TUKEY_HIGH, pair, pair->tukey.high, -pair->tukey.low);
    put_both(family, TUKEY_P, pair, pair->tukey.p);
    put_both(family, TUKEY_REASON, pair, pair->tukey.reason);
    put_pair(family, MANN_WHITNEY_U, pair, u, products - u);
    put_both(family, MANN_WHITNEY_P, pair, pair->mann_whitney.p);
    put_both(family, MANN_WHITNEY_LEAST, pair, pair->mann_whitney.least_p);
    put_pair(family, WILCOXON_T, pair, t, ranked * (ranked + 1) / 2 - t);
    put_both(family, WILCOXON_P, pair, pair->wilcoxon.p);
    put_both(family, WILCOXON_LEAST, pair, pair->wilcoxon.least_p);
    put_both(family, WILCOXON_REASON, pair, pair->wilcoxon.reason);
    put_pair(family, COHEN_D, pair, pair->cohen.d, -pair->cohen.d);
    put_both(family, COHEN_REASON, pair, pair->cohen.reason);
}

/** Ungan's tests, on one observation per configuration. */
static GroupTests test_observations(const Family *family, const double *observed,
                                    RangeTables *tables)
{
    const SavedStudy *study = family->study;
    g_autofree double *values = g_new0(double, study->configurations);
    g_autofree Group *groups = g_new0(Group, family->groups);

    for (int m = 0; m < study->decompositions.count; m++)
        for (int k = 0; k < study->counts; k++) {
            bool peaks = decomposition_counts_peaks(study, m);
            int g = family->of_methods ? m : k, row = family->of_methods ? k : m;
            double *own = values + g * family->observations;

            own[row] = (peaks || !study->source_count->ints[k]) && !family->of_methods
                           ? NAN
                           : observed[m * study->counts + k];
            groups[g].sample = (Sample){own, family->observations};
            groups[g].unpaired = peaks && family->of_methods;
        }
    GroupTests tests = group_tests(groups, family->groups, tables);

    put_overall(family, &tests, groups);
    for (ptrdiff_t i = 0; i < tests.pair_count; i++)
        put_ungan_pair(family, &tests.pairs[i], groups);
    return tests;
}

static void put_corrected(const Family *family, const PairTests *pair, CorrectedT test)
{
    put_pair(family, CORRECTED_GAP, pair, test.difference, -test.difference);
    put_pair(family, CORRECTED_LOW, pair, test.low, -test.high);
    put_pair(family, CORRECTED_HIGH, pair, test.high, -test.low);
    put_pair(family, CORRECTED_T, pair, test.t, -test.t);
    put_both(family, CORRECTED_DF, pair, test.df);
    put_both(family, CORRECTED_P, pair, test.p);
    put_both(family, CORRECTED_REASON, pair, test.reason);
}

/** The corrected t for the pairs of `tests`. `choices` holds each group's select_inner. */
static void test_folds(const Family *family, int problem, Measure measure, const GPtrArray *choices,
                       const GroupTests *tests)
{
    if (!measure.fold_values) {
        for (ptrdiff_t i = 0; i < tests->pair_count; i++)
            put_both(family, CORRECTED_REASON, &tests->pairs[i], NOT_HELD_OUT);
        return;
    }
    ptrdiff_t units = measure_unit_count(family->study);
    g_autofree double *values = g_new0(double, units * family->groups);
    g_autofree double *p = g_new0(double, tests->pair_count + 1);

    for (int g = 0; g < family->groups; g++)
        measure_units(family->study, measure, problem, choices->pdata[g], values + g * units);
    for (ptrdiff_t i = 0; i < tests->pair_count; i++) {
        const PairTests *pair = &tests->pairs[i];
        CorrectedT test = compare_units(family->study, problem, values + pair->a * units,
                                        values + pair->b * units);

        put_corrected(family, pair, test);
        p[i] = test.p;
    }
    holm_adjust(p, tests->pair_count);
    for (ptrdiff_t i = 0; i < tests->pair_count; i++)
        put_both(family, CORRECTED_HOLM, &tests->pairs[i], p[i]);
}

static void family_fill(Family *family, const GArray *measures, const Variable *observation,
                        RangeTables *tables)
{
    const SavedStudy *study = family->study;

    for (int problem = 0; problem < study->problems; problem++) {
        g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);

        for (int g = 0; g < family->groups; g++)
            g_ptr_array_add(choices,
                            select_inner(study, problem,
                                         family->of_methods ? (Candidates){ANY, g, ANY, ANY}
                                                            : (Candidates){ANY, ANY, ANY, g}));
        for (guint i = 0; i < measures->len; i++, family->row++) {
            g_auto(GroupTests) tests = test_observations(
                family, observation->doubles + AT(observation, problem, i), tables);

            test_folds(family, problem, g_array_index(measures, Measure, i), choices, &tests);
        }
    }
}

static void copy_headline(const Family *methods)
{
    const SavedStudy *study = methods->study;
    const Variable *f = methods->variables[ANOVA_F], *p = methods->variables[ANOVA_P];

    statistic_add(study, "anova_f", TYPE_DOUBLE, "problem", "F of test BER across methods");
    statistic_add_p(study, "anova_p", "problem", "p of test BER across methods",
                    variable_attribute(p, "sampling_unit"));
    for (int problem = 0; problem < study->problems; problem++) {
        statistic_put(study, "anova_f", problem, f->doubles[AT(f, problem)]);
        statistic_put(study, "anova_p", problem, p->doubles[AT(p, problem)]);
    }
}

bool families_add(const SavedStudy *study, Error *err)
{
    g_autoptr(GArray) measures = measures_define(study, err);
    g_autoptr(RangeTables) tables = range_tables_new();
    int compared = study->decompositions.count;
    g_autofree char *other = g_strconcat("other_", compared_dimension(study), NULL);
    double pairs = (double)compared * compared + (double)study->counts * study->counts;

    if (MAX(compared, study->counts) > FRIEDMAN_MOST_GROUPS)
        return error_set(err, ERROR_INPUT, "more than %d methods or source counts to compare",
                         FRIEDMAN_MOST_GROUPS);
    if (!measures
        || !dataset_can_hold(pairs * study->problems * measures->len * FIELD_COUNT * sizeof(double),
                             err))
        return false;
    dataset_add_text_coordinate(study->group, other, study->decompositions.names, compared,
                                "second method of a pair");
    dataset_add_int_coordinate(study->group, "other_source_count", study->source_count->ints,
                               study->counts, "second source count of a pair");
    const Variable *observation = measures_observe(study, measures);
    Family methods = family_define(study, true), counts = family_define(study, false);

    family_fill(&methods, measures, observation, tables);
    family_fill(&counts, measures, observation, tables);
    copy_headline(&methods);
    return true;
}
