/* jMRUI's text export: a header of "key: value" lines, then each FID after a line of its own. */
#include <math.h>
#include <string.h>

#include "formats/format.h"
#include "formats/mr/fid.h"
#include "formats/mr/lines.h"

/* Only these are read: the rest of the header may name the patient. */
typedef enum { POINTS, SIGNALS, INTERVAL, FREQUENCY, PHASE, DELAY, KEY_COUNT } Key;
static const char *const keys[KEY_COUNT] = {"PointsInDataset",  "DatasetsInFile",
                                            "SamplingInterval", "TransmitterFrequency",
                                            "ZeroOrderPhase",   "BeginTime"};

/* The text after `word` if the line starts with it. */
static Bytes after_start(Bytes line, const char *word)
{
    size_t size = strlen(word);
    if (line.size < size || g_ascii_strncasecmp(line.data, word, size) != 0)
        return (Bytes){0};
    return (Bytes){line.data + size, line.size - size};
}

/* "Signal 1 out of 4 in file" or "Signal number: 1 out of 4 in file". */
static bool starts_signal(Bytes line)
{
    return after_start(line, "Signal").data && bytes_after(line, "out of").data;
}

static bool read_header(Lines *lines, double *header, Error *err)
{
    for (Key key = 0; key < KEY_COUNT; key++)
        header[key] = NAN;
    while (lines_next(lines)) {
        if (starts_signal(lines->line))
            return !isnan(header[POINTS])
                   || error_set(err, ERROR_INPUT, "its header lacks %s", keys[POINTS]);
        for (Key key = 0; key < KEY_COUNT; key++) {
            Bytes value = bytes_after(after_start(lines->line, keys[key]), ":");
            if (value.size && !bytes_take_number(&value, &header[key]) && key <= FREQUENCY)
                return error_set(err, ERROR_INPUT, "line %zu: %s is not a number", lines->number,
                                 keys[key]);
        }
    }
    return error_set(err, ERROR_INPUT, "holds no spectra: no line reads \"Signal 1 out of ...\"");
}

/* Leaves `lines` on the start of the next signal, if there is one. */
static bool read_signal(Lines *lines, GArray *samples, bool *more, Error *err)
{
    guint columns = 0;
    while ((*more = lines_next(lines)) && !starts_signal(lines->line)) {
        guint before = samples->len;
        if (!lines_numbers(lines, samples, err))
            return false;
        guint found = samples->len - before;
        columns = columns ? columns : found == 4 ? 4 : 2;
        if (found != columns)
            return error_set(err, ERROR_INPUT, "line %zu: expected %u numbers, not %u",
                             lines->number, columns, found);
        g_array_set_size(samples, before + 2); /* the other two are jMRUI's own transform */
    }
    return true;
}

static bool read_signals(Lines *lines, const double *header, Fids *fids, Error *err)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    int count = 0;
    for (bool more = true; more; count++) {
        guint before = samples->len;
        if (!read_signal(lines, samples, &more, err))
            return false;
        guint points = (samples->len - before) / 2;
        if (points != header[POINTS])
            return error_set(err, ERROR_INPUT, "signal %d has %u points, but %s is %.15g",
                             count + 1, points, keys[POINTS], header[POINTS]);
    }
    if (!isnan(header[SIGNALS]) && count != header[SIGNALS])
        return error_set(err, ERROR_INPUT, "holds %d signals, but %s is %.15g", count,
                         keys[SIGNALS], header[SIGNALS]);
    if (!fids_alloc(fids, header[POINTS], count, err))
        return false;
    memcpy(fids->samples.data, samples->data, sizeof(double) * samples->len);
    return true;
}

static Cohort *jmrui_read(Source *source, const Settings *settings, const Monitor *monitor,
                          Error *err)
{
    Bytes text = {0};
    double header[KEY_COUNT];
    g_auto(Fids) fids = fids_unstated();
    if (!source_whole(source, &text, err))
        return NULL;
    Lines lines = lines_of(text);
    if (!read_header(&lines, header, err) || !read_signals(&lines, header, &fids, err))
        return NULL;
    fids.dwell = header[INTERVAL] / 1000;
    fids.frequency = header[FREQUENCY] < 1e5 ? header[FREQUENCY] : header[FREQUENCY] / 1e6;
    fids.conjugated = true;
    Cohort *cohort = fids_to_cohort(&fids, source_path(source), settings, monitor, err);
    g_autofree char *file = g_path_get_basename(source_path(source));
    for (Key key = PHASE; cohort && key <= DELAY; key++)
        if (fabs(header[key]) > 0) {
            g_autofree char *detail = g_strdup_printf("%g in %s", header[key], file);
            cohort_note(cohort, detail, "Did not apply a jMRUI header's %s", keys[key]);
        }
    return cohort;
}

static bool jmrui_recognise(Bytes head)
{
    return bytes_after(head, "jMRUI Data Textfile").data && bytes_after(head, keys[POINTS]).data;
}

const Format format_jmrui = {
    .name = "jMRUI text",
    .traits = ONE_PATIENT | HOLDS_FIDS,
    .recognise = jmrui_recognise,
    .read = jmrui_read,
};
