/* Every test on a set of groups, for `spectrial stats` and for a study alike. */
#pragma once

#include "analysis/stats/parametric.h"
#include "analysis/stats/rank_tests.h"

typedef struct {
    Sample sample; /* values at the same position are paired; NaN is a blank */
    bool unpaired; /* its positions mean something else, so paired tests leave it out */
    /* Filled by group_tests: */
    Moments moments;
    Shapiro shapiro;
    double mean_rank; /* in Friedman's test */
} Group;

typedef struct {
    int a, b;          /* a < b */
    double difference; /* a minus b */
    Tukey tukey;
    Cohen cohen;
    RankTest mann_whitney, wilcoxon;
    ptrdiff_t wilcoxon_pairs;
} PairTests;

typedef struct {
    Anova anova;
    Shapiro residuals;
    Friedman friedman;
    PairTests *pairs; /* of the groups that have values */
    ptrdiff_t pair_count;
} GroupTests;

GroupTests group_tests(Group *groups, int count, RangeTables *tables);
void group_tests_free(GroupTests *tests);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupTests, group_tests_free)
