#include "analysis/study/small_classes.h"

#include <math.h>

static double class_error(const Members *members, const double *rates, int class)
{
    double wrong = 0;

    for (int i = 0; i < members->count; i++)
        wrong += members->classes[i] == class ? rates[i] : 0;
    return fmin(wrong / members->class_sizes[class], 1);
}

/* Lengthens one side, in quadrature, by what Wilson's limit has beyond the binomial spread that
 * resampling already shows. */
static double widened(double reach, double wilson_reach, double error, int patients, double classes)
{
    double shown = NORMAL_95 * NORMAL_95 * error * (1 - error) / patients;

    return hypot(reach, sqrt(fmax(wilson_reach * wilson_reach - shown, 0)) / classes);
}

void small_classes_widen(const SavedStudy *study, const Members *members, View rates,
                         Estimate *estimates)
{
    for (int c = 0; c < study->classes; c++) {
        int n = count_patients(&study->patients, members->truth, c, study->samples),
            classes = members->class_count;

        for (ptrdiff_t j = 0; n > 0 && n < ENOUGH_PATIENTS && j < rates.cols; j++) {
            Estimate *ber = &estimates[j];

            if (isnan(ber->value))
                continue;
            Estimate own = wilson_interval(class_error(members, view_column(rates, j), c), n);
            double down =
                widened(ber->value - ber->low, own.value - own.low, own.value, n, classes);
            double up =
                widened(ber->high - ber->value, own.high - own.value, own.value, n, classes);

            *ber = (Estimate){ber->value, fmax(ber->value - down, 0), fmin(ber->value + up, 1)};
        }
    }
}
