/* Reads a cohort without regard to a model, then scores it through the C API and prints each
 * spectrum's posterior of the first class.
 *
 * Usage: predict_cohort MODEL SPECTRA [KEY VALUE]... */
#include <stdio.h>
#include <stdlib.h>

#include "spectrial.h"

int main(int argc, char **argv)
{
    spectrial_error err = {0};
    spectrial_settings *settings = spectrial_settings_new();
    spectrial_model *model = argc > 2 ? spectrial_model_load(argv[1], &err) : NULL;
    bool ok = model && spectrial_settings_set(settings, "spectra", argv[2], &err);
    for (int i = 3; ok && i + 1 < argc; i += 2)
        ok = spectrial_settings_set(settings, argv[i], argv[i + 1], &err);
    spectrial_cohort *cases = ok ? spectrial_cohort_read(settings, NULL, &err) : NULL;
    size_t count = spectrial_cohort_samples(cases), classes = spectrial_model_classes(model);
    spectrial_predictions found = {.posteriors = calloc(count * classes + 1, sizeof(double))};
    ok = cases && spectrial_model_predict(model, cases, &found, &err);
    for (size_t i = 0; ok && i < count; i++)
        printf("%.17g\n", found.posteriors[i * classes]);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    free(found.posteriors);
    spectrial_cohort_free(cases);
    spectrial_model_free(model);
    spectrial_settings_free(settings);
    return ok ? 0 : 2;
}
