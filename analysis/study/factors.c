#include "analysis/study/factors.h"

#include "analysis/study/measures.h"

/** The variables of a comparison of a factor's levels with one of them. */
typedef struct {
    const char *difference, *p;
    bool of_recipes;
} Contrast;

static const Contrast of_recipes = {"recipe_difference", "recipe_holm_p", true};
static const Contrast on_shared_recipe = {"shared_difference", "shared_holm_p", false};

static void contrast_define(const SavedStudy *study, const Contrast *contrast, const char *meaning)
{
    const char *dimensions = contrast->of_recipes ? "problem recipe" : "problem decomposition";

    statistic_add_estimate(study, contrast->difference, dimensions, meaning);
    statistic_add_p(study, contrast->p, dimensions, "corrected t with Holm's adjustment",
                    measure_unit_name(study));
}

bool factors_define(const SavedStudy *study, Error *err)
{
    dataset_add_text_coordinate(study->group, "decomposition", study->decompositions.names,
                                study->decompositions.count, "method, whatever its recipe");
    statistic_add_estimate(study, "decomposition_ber", "problem decomposition",
                           "BER at its inner-selected recipes, ridges and counts");
    statistic_add_estimate(study, "decomposition_count_ber", "problem decomposition source_count",
                           "BER at its inner-selected recipes and ridges");
    statistic_add(study, "decomposition_best_method", TYPE_INT, "problem decomposition",
                  "its pipeline of lowest mean BER: index into method");
    if (study->recipes.count < 2)
        return true;
    dataset_add_text_coordinate(study->group, "recipe", study->recipes.names, study->recipes.count,
                                "the steps that set a recipe apart");
    statistic_add_estimate(study, "recipe_ber", "problem recipe",
                           "BER at its inner-selected decompositions, ridges and counts");
    statistic_add_estimate(study, "decomposition_recipe_ber", "problem decomposition recipe",
                           "BER at inner-selected ridges and counts");
    statistic_add(study, "shared_recipe", TYPE_INT, "problem",
                  "the first recipe that most decompositions have: index into recipe");
    contrast_define(study, &of_recipes, "BER minus that of the best configuration's recipe");
    contrast_define(study, &on_shared_recipe,
                    "BER minus that of the best decomposition, both on the shared recipe");
    return dataset_need(study->file.dataset, "ber_share", TYPE_DOUBLE, CELL, err);
}

Estimate put_selected_ber(const Sampling *sampling, Candidates among, const char *name,
                          ptrdiff_t offset)
{
    g_autofree int16_t *predicted = predictions_of(sampling->study, sampling->members, among);
    Estimate ber = ber_estimate(sampling, predicted);

    statistic_put_estimate(sampling->study, name, offset, ber);
    return ber;
}

/* `recipe` is that on which decompositions are compared, or ANY. */
static void contrast_fill(const SavedStudy *study, int problem, const Contrast *contrast,
                          int recipe, int reference)
{
    ptrdiff_t levels = contrast->of_recipes ? study->recipes.count : study->decompositions.count;
    ptrdiff_t units = measure_unit_count(study);
    Measure ber = {NULL, dataset_find(study->file.dataset, "ber_share"), ALL_CLASSES};
    g_autofree double *values = g_new0(double, levels *units);
    double *p = statistic(study, contrast->p)->doubles + problem * levels;

    for (int l = 0; l < levels; l++) {
        g_autofree int *choices =
            select_inner(study, problem,
                         contrast->of_recipes ? (Candidates){ANY, ANY, l, ANY}
                                              : (Candidates){ANY, l, recipe, ANY});

        measure_units(study, ber, problem, choices, values + l * units);
    }
    for (int l = 0; l < levels; l++) {
        if (l == reference)
            continue;
        CorrectedT test =
            compare_units(study, problem, values + l * units, values + reference * units);

        statistic_put_estimate(study, contrast->difference, problem * levels + l,
                               (Estimate){test.difference, test.low, test.high});
        p[l] = test.p;
    }
    holm_adjust(p, levels);
}

/* Returns the shared recipe. */
static int fill_recipes(const Sampling *sampling)
{
    const SavedStudy *study = sampling->study;
    ptrdiff_t problem = sampling->members->problem, recipes = study->recipes.count;
    int shared = 0, most = 0;

    for (int r = 0; r < recipes; r++) {
        int have = 0;

        put_selected_ber(sampling, (Candidates){ANY, ANY, r, ANY}, "recipe_ber",
                         problem * recipes + r);
        for (int d = 0; d < study->decompositions.count; d++)
            have += !isnan(
                put_selected_ber(sampling, (Candidates){ANY, d, r, ANY}, "decomposition_recipe_ber",
                                 (problem * study->decompositions.count + d) * recipes + r)
                    .value);
        if (have > most) {
            shared = r;
            most = have;
        }
    }
    statistic_put(study, "shared_recipe", problem, shared);
    return shared;
}

void factors_fill(const SavedStudy *study, const Members *members)
{
    g_auto(Sampling) sampling = sampling_of(study, members, sampling_unit(study));
    int problem = members->problem, best = STATISTIC_INDEX(study, "best_method", problem);

    for (int d = 0; d < study->decompositions.count; d++) {
        ptrdiff_t offset = (ptrdiff_t)problem * study->decompositions.count + d;

        put_selected_ber(&sampling, (Candidates){ANY, d, ANY, ANY}, "decomposition_ber", offset);
        for (int k = 0; k < study->counts; k++)
            put_selected_ber(&sampling, (Candidates){ANY, d, ANY, k}, "decomposition_count_ber",
                             offset * study->counts + k);
    }
    if (study->recipes.count < 2)
        return;
    int shared = fill_recipes(&sampling);

    if (best < 0)
        return;
    contrast_fill(study, problem, &of_recipes, ANY, study->recipes.of[best]);
    contrast_fill(study, problem, &on_shared_recipe, shared, study->decompositions.of[best]);
}
