/* Principal component analysis: the leading singular vectors of the centred spectra. */
#include "linalg/distributed.h"
#include "methods/projection/principal.h"

static bool pca_fit(const Training *train, int k, Fit *fit, Error *err)
{
    g_auto(Principal) principal = {0};
    if (!distributed_finish(train->distribution, principal_fit(train, k, &principal, err), err))
        return false;
    principal_diagnose(&principal, 1, fit);
    principal_keep(&principal, "source", &principal.axes, fit);
    return true;
}

static bool pca_transform(const Fit *fit, const Cases *cases, int k, Matrix *features, Error *err)
{
    return principal_project(fit, "source", cases, k, features, err);
}

const Method method_pca = {
    .name = "pca",
    .title = "principal component analysis",
    .reference =
        "Hotelling H (1933). Analysis of a complex of statistical variables into principal "
        "components. Journal of Educational Psychology 24(6):417-441.",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC | NESTED_IN_K | USES_GRAM | GRAM_SUFFICES | DISTRIBUTES,
    .cost = principal_cost,
    .fit = pca_fit,
    .transform = pca_transform,
};
