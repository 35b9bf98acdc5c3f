#include "kernels/filters.h"
#include "steps/steps.h"

static StepUse baseline_use(const Settings *settings)
{
    return settings->baseline ? STEP_ALONE : STEP_OFF;
}

static bool baseline_treat(const Fit *fit, const Cases *cases, Matrix *spectra, Error *err)
{
    for (int b = 0; b < cases->axis->block_count; b++) {
        Matrix block = step_block(spectra, cases->axis, b);
        g_auto(Matrix) work = {0};
        if (!matrix_alloc(&work, MATRIX_ALIGN * block.rows, 2, err))
            return false;
        DISPATCH(baseline_subtract)(&block, fit->settings->baseline, &work);
    }
    return true;
}

static Phrase baseline_phrase(const Settings *settings)
{
    return (Phrase){
        g_strdup_printf("corrected for a baseline of half-width %d points", settings->baseline),
        "Kneen MA, Annegarn HJ (1996). Algorithm for fitting XRF, SEM and PIXE X-ray spectra "
        "backgrounds. Nuclear Instruments and Methods in Physics Research B 109-110:209-213."};
}

const Stage step_baseline = {.name = "baseline",
                             .version = 1,
                             .use = baseline_use,
                             .treat = baseline_treat,
                             .phrase = baseline_phrase};
