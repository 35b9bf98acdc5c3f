#include "formats/mr/fid.h"

#include <math.h>
#include <string.h>

#include "formats/format.h"
#include "formats/mr/reference.h"
#include "io/number.h"

static const double WATER_PPM = 4.65; /* at body temperature */
static const double LINE_HALF_WIDTH_PPM = 0.02;
/* Holds the singlets of NAA, creatine and choline, and neither lactate nor water. */
static const SettingRANGE SINGLETS_PPM = {1.85, 3.35};

typedef struct {
    ptrdiff_t points;
    double centre, step; /* ppm = centre - step * frequency in points */
    bool conjugate, auto_phase;
    double phase; /* radians */
    double align; /* ppm, or NaN */
    PeakSearch search;
} Treatment;

Fids fids_unstated(void)
{
    return (Fids){.dwell = NAN, .frequency = NAN, .carrier = NAN};
}

bool fids_alloc(Fids *fids, double points, double count, Error *err)
{
    if (!(points >= 2 && points <= FID_MAX_POINTS && points == floor(points)))
        return error_set(err, ERROR_INPUT, "an FID must have 2 to %d points, not %.15g",
                         FID_MAX_POINTS, points);
    if (!(count >= 1 && points * count <= FORMAT_MAX_VALUES && count == floor(count)))
        return error_set(err, ERROR_INPUT,
                         "cannot hold %.15g FIDs of %.15g points; the limit is %td samples", count,
                         points, FORMAT_MAX_VALUES);
    return matrix_alloc(&fids->samples, 2 * (ptrdiff_t)points, (ptrdiff_t)count, err);
}

void fids_free(Fids *fids)
{
    matrix_free(&fids->samples);
}

static bool plan_axis(const Fids *fids, const Settings *settings, Treatment *how, Error *err)
{
    double dwell = fids->dwell > 0 ? fids->dwell : settings->dwell_time;
    double frequency = fids->frequency > 0 ? fids->frequency : settings->frequency;
    if (isnan(dwell) || isnan(frequency))
        return error_set(err, ERROR_INPUT, "does not state what its ppm axis needs; set %s%s%s",
                         isnan(dwell) ? "`dwell-time` (seconds; LCModel's DELTAT)" : "",
                         isnan(dwell) && isnan(frequency) ? " and " : "",
                         isnan(frequency) ? "`frequency` (MHz; LCModel's HZPPPM)" : "");
    double usual = fids->other_nucleus ? 0 : WATER_PPM;
    double stated = (isnan(fids->carrier) ? usual : fids->carrier) + fids->offset;
    how->centre = isnan(settings->carrier) ? stated : settings->carrier;
    how->step = 1 / ((double)how->points * dwell * frequency);
    if (!(how->step > 1e-12 && how->step < 1e6
          && fabs(how->centre) < 1e6 * fmin(1, 1e6 * how->step)))
        return error_set(err, ERROR_INPUT,
                         "a dwell time of %g s at %g MHz about %g ppm gives no usable axis", dwell,
                         frequency, how->centre);
    return true;
}

static bool plan_corrections(const Fids *fids, const Settings *settings, Treatment *how, Error *err)
{
    const char *phase = settings->phase;
    double degrees = 0;
    how->auto_phase = phase && g_ascii_strcasecmp(phase, "auto") == 0;
    if (phase && !how->auto_phase && !number_parse(phase, strlen(phase), '.', &degrees))
        return error_set(err, ERROR_INPUT, "%s: phase must be degrees or auto, not '%s'",
                         settings_place(settings, "phase"), phase);
    if (how->auto_phase && fids->other_nucleus && isnan(settings->align))
        return error_set(err, ERROR_INPUT,
                         "is not of protons, so `phase: auto` needs `align` to name a peak");
    how->phase = fmod(degrees, 360) * G_PI / 180;
    how->conjugate = fids->conjugated != settings->mirror;
    how->align = settings->align;
    SettingRANGE ppm = isnan(how->align) ? SINGLETS_PPM
                                         : (SettingRANGE){how->align - settings->align_window,
                                                          how->align + settings->align_window};
    how->search =
        (PeakSearch){(how->centre - ppm.high) / how->step, (how->centre - ppm.low) / how->step,
                     LINE_HALF_WIDTH_PPM / how->step};
    return true;
}

/* Shifting in the time domain moves a spectrum by any fraction of a point without interpolating.
 * False if a reference peak was needed and not found. */
static bool correct(double complex *fid, const Treatment *how, Fourier *fourier,
                    double complex *work)
{
    ptrdiff_t n = how->points;
    for (ptrdiff_t j = 0; how->conjugate && j < n; j++)
        fid[j] = conj(fid[j]);
    Peak peak = {0};
    bool needed = how->auto_phase || !isnan(how->align);
    bool found = needed && reference_find(fid, n, how->search, fourier, work, &peak);
    double phase = how->auto_phase ? -peak.phase : how->phase;
    double shift =
        found && !isnan(how->align) ? (how->centre - how->align) / how->step - peak.frequency : 0;
    for (ptrdiff_t j = 0; (phase != 0 || shift != 0) && j < n; j++)
        fid[j] *= cexp(I * (phase + 2 * G_PI * shift * (double)j / (double)n));
    return found == needed;
}

static bool transform_all(const Fids *fids, const Treatment *how, const Monitor *monitor,
                          Matrix *spectra, int *unreferenced, Error *err)
{
    ptrdiff_t n = how->points, count = fids->samples.cols;
    double share = (double)spectra->cols / (double)count;
    g_autofree double complex *work = g_new(double complex, 2 * n);
    Fourier *fourier = fourier_new(n);
    bool ok = true;
    for (ptrdiff_t f = 0; ok && f < count; f++) {
        double complex *fid = (double complex *)matrix_column(&fids->samples, f);
        double *spectrum = matrix_column(spectra, f % spectra->cols);
        *unreferenced += !correct(fid, how, fourier, work);
        fourier_forward(fourier, fid);
        for (ptrdiff_t j = 0; ok && j < n; j++) {
            spectrum[j] += share * creal(fid[j < n / 2 ? j + n - n / 2 : j - n / 2]);
            ok = isfinite(spectrum[j])
                 || error_set(err, ERROR_INPUT, "FID %td holds a sample that is not finite", f + 1);
        }
        ok = ok && monitor_continue(monitor, err);
    }
    fourier_free(fourier);
    return ok;
}

Cohort *fids_to_cohort(Fids *fids, const char *path, const Settings *settings,
                       const Monitor *monitor, Error *err)
{
    Treatment how = {.points = fids->samples.rows / 2};
    g_auto(Matrix) spectra = {0};
    int unreferenced = 0;
    if (!plan_axis(fids, settings, &how, err) || !plan_corrections(fids, settings, &how, err)
        || !matrix_alloc(&spectra, how.points,
                         settings->average_transients ? 1 : fids->samples.cols, err)
        || !transform_all(fids, &how, monitor, &spectra, &unreferenced, err))
        return NULL;

    Cohort *cohort = cohort_new();
    cohort_take_intensity(cohort, &spectra);
    cohort->axis.units = g_intern_static_string("ppm");
    cohort->axis.count = how.points;
    cohort->axis.values = g_new(double, how.points);
    ptrdiff_t middle = how.points / 2;
    for (ptrdiff_t j = 0; j < how.points; j++)
        cohort->axis.values[j] = how.centre - how.step * (double)(j - middle);
    g_autofree char *file = g_path_get_basename(path);
    if (unreferenced)
        cohort_note(cohort, file,
                    "Found no reference peak in some FIDs, and did not correct them by it");
    return cohort;
}
