/* Principal component analysis: the leading singular vectors of the centred spectra. */
#include "linalg/dense.h"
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

static bool pca_back(const Fit *fit, View weights, Matrix *on_input, Error *err)
{
    return dense_product(view_columns(fit_part(fit, "source"), 0, weights.rows), AS_IS, weights,
                         AS_IS, on_input, err);
}

const Method method_pca = {
    .name = "pca",
    .title = "principal component analysis",
    .reference =
        "Hotelling H (1933). Analysis of a complex of statistical variables into principal "
        "components. Journal of Educational Psychology 24(6):417-441.",
    .version = 1,
    .traits =
        SIGNED | DETERMINISTIC | NESTED_IN_K | USES_GRAM | GRAM_SUFFICES | DISTRIBUTES | ROTATES,
    .ladder_top = 120,
    .cost = principal_cost,
    .fit = pca_fit,
    .transform = pca_transform,
    .back = pca_back,
};
