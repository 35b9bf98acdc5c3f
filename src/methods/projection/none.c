/* No decomposition: the LDA gets the whole spectrum, with its signs. */
#include "methods/method.h"

static bool none_fit(G_GNUC_UNUSED const Training *train, G_GNUC_UNUSED int k,
                     G_GNUC_UNUSED Fit *fit, G_GNUC_UNUSED Error *err)
{
    return true;
}

static bool none_transform(G_GNUC_UNUSED const Fit *fit, const Cases *cases, G_GNUC_UNUSED int k,
                           Matrix *features, Error *err)
{
    return matrix_copy(cases->spectra, features, err);
}

static bool none_back(G_GNUC_UNUSED const Fit *fit, View weights, Matrix *on_input, Error *err)
{
    return matrix_copy(weights, on_input, err);
}

/* That of its LDA. */
static double none_cost(double points, double samples, G_GNUC_UNUSED double k,
                        G_GNUC_UNUSED double iterations)
{
    return 2e-10 * points * samples * MIN(points, samples);
}

const Method method_none = {
    .name = "none",
    .title = "keeping the whole spectrum",
    .reference = "",
    .version = 1,
    .traits = SIGNED | DETERMINISTIC | ROTATES,
    .count_noun = "",
    .cost = none_cost,
    .fit = none_fit,
    .transform = none_transform,
    .back = none_back,
};
