#include "analysis/report/report.h"

#include <string.h>

#include "analysis/page/parts.h"
#include "analysis/report/common/common.h"
#include "core/threads.h"

static int *find_analysed(const Report *report)
{
    int *analysed = g_new0(int, report->samples + 1);
    if (report->explored)
        return analysed;
    const Variable *truth = read_needed(report->file, "true_class", TYPE_SHORT, "problem sample");
    for (int i = 0; i < report->samples; i++)
        analysed[i] = total_over(truth, PLACE(0, i), 0, 0).count ? 0 : -1;
    return analysed;
}

static void find_metabolites(Report *report)
{
    ptrdiff_t points = report->spectral.points;
    g_autofree double *means = g_new(double, points * report->classes + 1);
    for (int c = 0; c < report->classes; c++)
        variable_slice(report->class_mean, PLACE(c, 0), 1, points, means + c * points);
    choose_metabolites(&report->spectral,
                       settings_given(report->asked, "metabolites") ? report->asked : report->used,
                       (View){means, points, report->classes, points});
}

static void read_common(Report *report)
{
    Reader file = report->file;
    report->simulated = dataset_is_simulated(file.dataset);
    report->ids = read_needed(file, "sample", TYPE_TEXT, "sample");
    report->samples = variable_length(report->ids, 0);
    report->class_names = read_optional(file, "class", TYPE_TEXT, "class");
    report->class_mean = read_optional(file, "class_mean", TYPE_FLOAT, "class point");
    report->method_names = read_needed(file, "method", TYPE_TEXT, "method");
    report->source_counts = read_needed(file, "source_count", TYPE_INT, "source_count");
    report->counts_peaks = read_needed(file, "method_counts_peaks", TYPE_INT, "method");
    report->classes = variable_length(report->class_names, 0);
    report->methods = variable_length(report->method_names, 0);
    report->counts = variable_length(report->source_counts, 0);
    report->diagnoses = groups_read(file, "diagnosis");
    report->patients = groups_read(file, "patient");
    report->centres = groups_read(file, "centre");
    report->batches = groups_read(file, "batch");
    report->class_order = natural_indices(report->class_names);
    report->analysed = find_analysed(report);
    report->spectral = spectral_axis_read(file, report->page);
    find_metabolites(report);
}

static void report_clear(Report *report)
{
    page_free(report->page);
    groups_free(&report->diagnoses);
    groups_free(&report->patients);
    groups_free(&report->centres);
    groups_free(&report->batches);
    g_free(report->class_order);
    g_free(report->analysed);
    spectral_axis_free(&report->spectral);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

static void add_labels(const Report *report)
{
    const char *leak = dataset_attribute(report->file.dataset, "leak");
    if (*leak) {
        page_notice(report->page, "Leak: held-out spectra entered the fits (fit-on: all), so "
                                  "errors are optimistic.");
        page_markup(report->page,
                    "<p class=\"warning\"><b>These results leak and must not be quoted as "
                    "held-out error.</b> %s</p>\n",
                    leak);
    }
    const char *unfinished = dataset_attribute(report->file.dataset, "unfinished");
    if (*unfinished) {
        page_notice(report->page, unfinished);
        page_markup(report->page, "<p class=\"warning\"><b>%s</b> Its numbers will change.</p>\n",
                    unfinished);
    }
    if (report->simulated) {
        page_notice(report->page, "Simulated data.");
        page_markup(report->page, "<p class=\"warning\"><b>Simulated data.</b> No spectrum here "
                                  "comes from a patient, and no result says anything about real "
                                  "diagnoses.</p>\n");
    }
}

static bool compose(const Dataset *dataset, const char *path, const Settings *settings, Page **page,
                    Error *err)
{
    bool explored = g_str_equal(dataset_attribute(dataset, "spectrial_kind"), "explore");
    if (page_file_is(path, explored ? "study" : "exploration"))
        return error_set(err, ERROR_INPUT, "%s is the report of %s; use another folder", path,
                         explored ? "a study" : "an exploration");
    const char *job = dataset_attribute(dataset, "settings");
    g_autoptr(Settings) used = settings_new();
    if (!settings_parse(used, job, strlen(job), "the recorded settings", err))
        return false;

    Error fault = {0};
    g_auto(Report)
        report = {.page = explored ? page_new("exploration", "How do the spectra group?")
                                   : page_new("study", "Which method best separates the classes?"),
                  .file = {dataset, &fault},
                  .explored = explored,
                  .asked = settings,
                  .used = used};
    read_common(&report);
    add_labels(&report);
    if (fault.code == SPECTRIAL_OK)
        (explored ? exploration_compose : study_compose)(&report);
    if (fault.code != SPECTRIAL_OK) {
        *err = fault;
        return false;
    }
    page_list_tables(report.page);
    *page = g_steal_pointer(&report.page);
    return true;
}

typedef struct {
    const Dataset *dataset;
    const Settings *settings;
    const char *path;
    DatasetFile *file;
    Page *page;
} Draft;

static bool save_or_compose(void *user, ptrdiff_t index, Error *err)
{
    Draft *draft = user;
    if (index == 0)
        return !draft->file || dataset_file_finish(draft->file, err);
    return compose(draft->dataset, draft->path, draft->settings, &draft->page, err);
}

/* A comparison of earlier results would pass for one of the new, so its name gets its date. */
static bool date_comparison(const char *folder, const Monitor *monitor, Error *err)
{
    g_autofree char *path = g_build_filename(folder, "comparison.html", NULL);
    g_autofree char *date = file_date(path, "%Y-%m-%d");
    return !page_file_is(path, "page") || file_set_aside(path, date, monitor, err);
}

bool report_write(const Dataset *dataset, DatasetFile *file, const char *folder,
                  const Settings *settings, const Monitor *monitor, Error *err)
{
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    Draft draft = {dataset, settings, path, file, NULL};
    bool ok =
        threads_run(2, settings->threads, save_or_compose, &draft, err)
        && (!file || date_comparison(folder, monitor, err))
        && page_save(draft.page, path, dataset_attribute(dataset, "input_sha256"), monitor, err);
    page_free(draft.page);
    return ok;
}
