#include "analysis/stats/random_effects.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

enum { BISECTIONS = 60 };

typedef struct {
    double angle, variance;
} Effect;

static double angle_of(double share)
{
    return asin(sqrt(CLAMP(share, 0, 1)));
}

static double share_of(double angle)
{
    return pow(sin(CLAMP(angle, 0, G_PI_2)), 2);
}

/* A share of n independent cases has an interval z / sqrt(n) wide on the scale asin(sqrt(share)),
 * so the interval says how many cases the share is worth. Freeman and Tukey's (1950) double arcsine
 * then has a variance that does not depend on the share, and is not too low where no case is wrong.
 */
static Effect effect_of(Estimate share)
{
    double n = pow(NORMAL_95 / (angle_of(share.high) - angle_of(share.low)), 2);
    double x = share.value * n;
    return (Effect){(angle_of(x / (n + 1)) + angle_of((x + 1) / (n + 1))) / 2, 1 / (4 * n + 2)};
}

/* With the weights w = 1 / (variance + tau²) and the residuals r about the weighted mean. */
typedef struct {
    double mean, w, ww, wrr, wwrr;
} WeightedSums;

static WeightedSums weigh(const Effect *effects, int count, double tau2)
{
    WeightedSums sums = {0};
    for (int i = 0; i < count; i++) {
        sums.w += 1 / (effects[i].variance + tau2);
        sums.mean += effects[i].angle / (effects[i].variance + tau2);
    }
    sums.mean /= sums.w;
    for (int i = 0; i < count; i++) {
        double w = 1 / (effects[i].variance + tau2), r = effects[i].angle - sums.mean;
        sums.ww += w * w;
        sums.wrr += w * r * r;
        sums.wwrr += w * w * r * r;
    }
    return sums;
}

/* The restricted likelihood rises with tau² while  sum w²r² > sum w - sum w² / sum w. */
static double restricted_tau2(const Effect *effects, int count)
{
    double low = 0, high = G_PI_2 * G_PI_2;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        WeightedSums sums = weigh(effects, count, middle);
        *(sums.wwrr > sums.w - sums.ww / sums.w ? &low : &high) = middle;
    }
    return low;
}

static Estimate shares_around(double value, double angle, double half_width)
{
    return (Estimate){value, fmin(share_of(angle - half_width), value),
                      fmax(share_of(angle + half_width), value)};
}

static bool is_defined(Estimate share)
{
    return !isnan(share.value) && share.high > share.low;
}

RandomEffects random_effects(const Estimate *shares, int count, double *weights)
{
    RandomEffects found = {0, {NAN, NAN, NAN}, {NAN, NAN, NAN}, NAN, NAN, NAN, NAN};
    g_autofree Effect *effects = g_new0(Effect, count + 1);
    double least = 1, most = 0;
    for (int i = 0; i < count; i++) {
        if (weights)
            weights[i] = NAN;
        if (!is_defined(shares[i]))
            continue;
        effects[found.count++] = effect_of(shares[i]);
        least = fmin(least, shares[i].value);
        most = fmax(most, shares[i].value);
    }
    if (found.count < 2)
        return found;

    double tau2 = restricted_tau2(effects, found.count), df = found.count - 1;
    WeightedSums fixed = weigh(effects, found.count, 0), sums = weigh(effects, found.count, tau2);
    /* Hartung and Knapp's variance, but never below the ordinary one (Knapp and Hartung 2003). */
    double variance = fmax(sums.wrr / df, 1) / sums.w, t = gsl_cdf_tdist_Qinv(0.025, df);
    /* The double arcsine draws shares towards a half, so their mean could lie beyond them all. */
    double value = fmin(fmax(share_of(sums.mean), least), most);
    found.mean = shares_around(value, sums.mean, t * sqrt(variance));
    found.next = shares_around(value, sums.mean, t * sqrt(variance + tau2));
    found.tau = sqrt(tau2);
    found.i2 = tau2 / (tau2 + df / (fixed.w - fixed.ww / fixed.w));
    found.q = fixed.wrr;
    found.p = gsl_cdf_chisq_Q(found.q, df);
    for (int i = 0; weights && i < count; i++)
        if (is_defined(shares[i]))
            weights[i] = 1 / (effect_of(shares[i]).variance + tau2) / sums.w;
    return found;
}
