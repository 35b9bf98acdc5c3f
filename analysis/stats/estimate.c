#include "analysis/stats/estimate.h"

#include <math.h>

Estimate wilson_interval(double share, int count)
{
    if (isnan(share) || count < 1)
        return (Estimate){share, NAN, NAN};
    double pull = NORMAL_95 * NORMAL_95 / count;
    double centre = (share + pull / 2) / (1 + pull);
    double half = sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull);
    return (Estimate){share, fmax(centre - half, 0), fmin(centre + half, 1)};
}
