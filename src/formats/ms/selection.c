#include "formats/ms/selection.h"

#include <string.h>

#include "io/number.h"

void scan_copy_name(char *name, Bytes text)
{
    size_t size = MIN(text.size, SCAN_NAME_SIZE - 1);
    for (size_t i = 0; i < size; i++)
        name[i] = g_ascii_isprint(text.data[i]) ? text.data[i] : '?';
    name[size] = '\0';
}

void scan_analyser_from_filter(char *analyser, Bytes filter)
{
    size_t size = 0;
    while (size < filter.size && g_ascii_isalpha(filter.data[size]))
        size++;
    if (size > 2 && bytes_start_with((Bytes){filter.data + size - 2, 2}, "MS"))
        scan_copy_name(analyser, (Bytes){filter.data, size});
}

static bool wants_mode(const Settings *settings, IonMode mode)
{
    return !(settings->polarity == POLARITY_NEGATIVE && mode == MODE_POSITIVE)
           && !(settings->polarity == POLARITY_POSITIVE && mode == MODE_NEGATIVE);
}

static bool check_likeness(const ScanSelection *selection, const Settings *settings,
                           const Scan *scan, Error *err)
{
    if (settings->polarity == POLARITY_BOTH && scan->mode == MODE_UNSTATED)
        return error_set(err, ERROR_INPUT, "states no ion mode, which `polarity: both` needs");
    if (settings->polarity < 0 && scan->mode * selection->mode < 0)
        return error_set(err, ERROR_INPUT,
                         "the file holds both negative and positive scans; set `polarity` to "
                         "negative, positive or both");
    if (g_ascii_strcasecmp(scan->analyser, selection->first.analyser) != 0)
        return error_set(err, ERROR_INPUT,
                         "the file holds scans from two analysers, '%s' and '%s'; set `analyser` "
                         "to one of them",
                         selection->first.analyser, scan->analyser);
    return true;
}

bool selection_judge(ScanSelection *selection, const Settings *settings, const Scan *scan,
                     bool *keep, Error *err)
{
    *keep = false;
    selection->seen += scan->level > 0;
    if (scan->level != settings->ms_level)
        return true;
    selection->at_level++;
    if (settings->analyser && g_ascii_strcasecmp(settings->analyser, scan->analyser) != 0) {
        memcpy(selection->other_analyser, scan->analyser, SCAN_NAME_SIZE);
        return true;
    }
    selection->of_analyser++;
    if (!wants_mode(settings, scan->mode))
        return true;
    if (selection->kept++ == 0)
        selection->first = *scan;
    *keep = check_likeness(selection, settings, scan, err);
    selection->unstated += scan->mode == MODE_UNSTATED;
    selection->mode = scan->mode ? scan->mode : selection->mode;
    return *keep;
}

bool selection_finish(const ScanSelection *selection, const Settings *settings, const char *file,
                      Cohort *cohort, Error *err)
{
    if (selection->seen == 0)
        return error_set(err, ERROR_INPUT, "holds no spectra");
    if (selection->at_level == 0)
        return error_set(err, ERROR_INPUT, "holds no spectra of MS level %d; see `ms-level`",
                         settings->ms_level);
    if (selection->of_analyser == 0)
        return error_set(err, ERROR_INPUT, "holds no spectra from `analyser` '%s', but has '%s'",
                         settings->analyser, selection->other_analyser);
    if (selection->kept == 0)
        cohort_note(cohort, file, "Left out files that hold no %s scans",
                    settings->polarity == POLARITY_NEGATIVE ? "negative" : "positive");
    else if (selection->at_level < selection->seen)
        cohort_note(cohort, file, "Kept only the scans of MS level %d", settings->ms_level);
    if (selection->unstated && selection->mode && settings->polarity >= 0)
        cohort_note(cohort, file, "Kept scans that state no ion mode");
    return true;
}

double scan_limit(Bytes text)
{
    double limit = 0;
    return text.data && number_parse(text.data, text.size, '.', &limit) ? limit : 0;
}
