#include "analysis/study/bootstrap.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

#include "analysis/study/small_classes.h"
#include "linalg/dense.h"
#include "measures/permute.h"

/* The 50th and 1950th of 1999 resamples bound 95%. Draw 0 is the cohort itself. */
enum { DRAWS = 2000, TAIL = DRAWS / 40, DRAWS_AT_ONCE = 100, BISECTIONS = 60 };

typedef struct {
    const Members *members;
    int classes, codes;
    int *patients;       /* by commonest class */
    int *class_start;    /* into `patients` */
    int *copies;         /* of each patient code in the current draw */
    double *class_share; /* of one spectrum in the current draw's BER */
    Rng rng;
} Resampler;

static void resampler_free(Resampler *resampler)
{
    g_free(resampler->patients);
    g_free(resampler->class_start);
    g_free(resampler->copies);
    g_free(resampler->class_share);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resampler, resampler_free)

static Resampler resampler_new(const SavedStudy *study, const Members *members)
{
    Resampler made = {.members = members, .classes = study->classes};
    g_autofree int *commonest =
        patients_commonest(members->classes, members->patients, members->count, &made.codes);
    int listed = 0;

    made.rng = rng_named(0, "bootstrap/%s", study->problem->texts[members->problem]);
    made.patients = g_new0(int, made.codes);
    made.class_start = g_new0(int, made.classes + 1);
    made.copies = g_new0(int, made.codes);
    made.class_share = g_new0(double, made.classes);
    for (int c = 0; c < made.classes; c++) {
        for (int p = 0; p < made.codes; p++)
            if (commonest[p] == c) {
                made.patients[listed++] = p;
                made.copies[p] = 1;
            }
        made.class_start[c + 1] = listed;
    }
    return made;
}

static void redraw(Resampler *resampler)
{
    memset(resampler->copies, 0, resampler->codes * sizeof *resampler->copies);
    for (int c = 0; c < resampler->classes; c++) {
        int first = resampler->class_start[c], size = resampler->class_start[c + 1] - first;

        for (int i = 0; i < size; i++)
            resampler->copies[resampler->patients[first + rng_below(&resampler->rng, size)]]++;
    }
}

/** Each member's weight in the current draw's BER, over the classes that the draw has. */
static void weigh(Resampler *resampler, double *weights)
{
    const Members *members = resampler->members;
    double *share = resampler->class_share;
    int present = 0;
    g_autofree int *sizes = g_new0(int, resampler->classes);
    const int *copies = resampler->copies, *patients = members->patients,
              *classes = members->classes;
    int count = members->count;

    for (int i = 0; i < count; i++)
        sizes[classes[i]] += copies[patients[i]];
    for (int c = 0; c < resampler->classes; c++)
        present += sizes[c] > 0;
    for (int c = 0; c < resampler->classes; c++)
        share[c] = sizes[c] > 0 ? 1 / ((double)sizes[c] * present) : 0;
    for (int i = 0; i < count; i++)
        weights[i] = copies[patients[i]] * share[classes[i]];
}

/** The largest BER at which no patient would be misclassified in TAIL of DRAWS cohorts. Resamples
 * hold only the errors that were seen, so few errors would otherwise give too low a limit.
 *
 * By Lagrange's condition, a class of n patients then has accuracy min(1, scale * n). */
static double least_upper_limit(const Resampler *resampler)
{
    double low = 0, high = 1, ber = 0;

    for (int step = 0; step < BISECTIONS; step++) {
        double scale = (low + high) / 2, log_chance = 0, errors = 0;

        for (int c = 0; c < resampler->classes; c++) {
            int n = resampler->class_start[c + 1] - resampler->class_start[c];
            double accuracy = n > 0 ? fmin(1, scale * n) : 1;

            log_chance += n * log(accuracy);
            errors += 1 - accuracy;
        }
        *(log_chance < log((double)TAIL / DRAWS) ? &low : &high) = scale;
        ber = errors / resampler->members->class_count;
    }
    return ber;
}

static Estimate percentiles(double *draws)
{
    if (isnan(draws[0]))
        return (Estimate){NAN, NAN, NAN};
    double low = gsl_stats_select(draws + 1, 1, DRAWS - 1, TAIL - 1);
    double high = gsl_stats_select(draws + 1, 1, DRAWS - 1, DRAWS - 1 - TAIL);

    return (Estimate){draws[0], low, high};
}

bool bootstrap_bers(const SavedStudy *study, const Members *members, View rates,
                    Estimate *estimates, Error *err)
{
    g_auto(Resampler) resampler = resampler_new(study, members);
    g_auto(Matrix) weights = {0}, bers = {0};

    if (!matrix_alloc(&weights, members->count, DRAWS_AT_ONCE, err)
        || !matrix_alloc(&bers, DRAWS, rates.cols, err))
        return false;
    for (int first = 0; first < DRAWS; first += DRAWS_AT_ONCE) {
        g_auto(Matrix) some = {0};
        Matrix rest = {bers.data + first, DRAWS - first, bers.cols, bers.stride};

        for (int b = 0; b < DRAWS_AT_ONCE; b++) {
            weigh(&resampler, matrix_column(&weights, b));
            redraw(&resampler);
        }
        if (!dense_product(view_of(&weights), TRANSPOSED, rates, AS_IS, &some, err))
            return false;
        matrix_assign(&rest, view_of(&some));
    }
    for (ptrdiff_t j = 0; j < rates.cols; j++)
        estimates[j] = percentiles(matrix_column(&bers, j));
    small_classes_widen(study, members, rates, estimates);
    double least_high = least_upper_limit(&resampler);

    for (ptrdiff_t j = 0; j < rates.cols; j++)
        estimates[j].high = estimates[j].high < least_high ? least_high : estimates[j].high;
    return true;
}
