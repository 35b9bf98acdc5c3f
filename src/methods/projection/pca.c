/* Principal component analysis: the leading singular vectors of the centred spectra. */
#include "linalg/distributed.h"
#include "methods/projection/principal.h"

static bool pca_fit(const Training *train, int k, Model *model, Error *err)
{
    g_auto(Principal) principal = {0};
    if (!spread_finish(train->spread, principal_fit(train, k, &principal, err), err))
        return false;
    principal_diagnose(&principal, 1, model);
    principal_keep(&principal, "source", &principal.axes, model);
    return true;
}

static bool pca_transform(const Model *model, const Cases *cases, int k, Matrix *features,
                          Error *err)
{
    return principal_project(model, "source", cases, k, features, err);
}

const Method method_pca = {
    .name = "pca",
    .title = "principal component analysis",
    .reference =
        "Hotelling H (1933). Analysis of a complex of statistical variables into principal "
        "components. Journal of Educational Psychology 24(6):417-441.",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC | NESTED_IN_K | USES_GRAM | GRAM_SUFFICES | SPREADS,
    .cost = principal_cost,
    .fit = pca_fit,
    .transform = pca_transform,
};
