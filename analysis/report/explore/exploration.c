/* The report of explore.nc: the order of its sections, and the short ones. */
#include "analysis/report/explore/exploration.h"

const char *embedding_title(const ExplorationReport *exploration, int method, int count)
{
    const Report *report = exploration->report;
    return method == RAW ? "Preprocessed spectra"
                         : page_format(report->page, "%s, %s", method_name(report, method),
                                       count_text(report, method, count));
}

/* The best-ranked count, or without ranks the largest. */
static int count_to_show(const ExplorationReport *exploration, int method)
{
    int best = -1;
    for (int k = 0; k < exploration->report->counts; k++) {
        double rank = NUMBER(exploration->rank, method, k);
        double lead = NUMBER(exploration->rank, method, best);
        if (explored_well(exploration, method, k) && (isnan(lead) || rank < lead))
            best = k;
    }
    return best;
}

static void add_peak_table(const ExplorationReport *exploration)
{
    static const Column columns[] = {METHOD_COLUMN,
                                     {"peaks", "N", CELL_COUNT, false},
                                     {"bins", "Bins left", CELL_COUNT, false},
                                     {"share", "Share of all bins", CELL_PERCENT, false},
                                     {0}};
    const Report *report = exploration->report;
    const Variable *bins = read_reals(exploration->file, "feature_count", PER_EMBEDDING);
    Table *table = table_new("top-n", columns);
    EACH_EMBEDDING (m, k, exploration)
        if (counts_peaks(report, m)) {
            table_text(table, method_name(report, m));
            table_number(table, NUMBER(report->source_counts, k));
            table_number(table, NUMBER(bins, m, k));
            table_number(table, NUMBER(bins, m, k) / report->spectral.points);
        }
    if (!table_is_empty(table))
        page_section(exploration->page, "top-n", "Top-N thresholding");
    page_table(exploration->page, table,
               "Bins left, of %d, when each spectrum keeps its N largest peaks.",
               report->spectral.points);
}

static void add_diagnostics(const ExplorationReport *exploration)
{
    static const Column columns[] = {
        METHOD_COLUMN, COUNT_COLUMN, FIT_COLUMNS, {"failure", "Failure", CELL_TEXT, false}, {0}};
    const Report *report = exploration->report;
    const Variable *causes = read_needed(exploration->file, "failure", TYPE_TEXT, PER_EMBEDDING);
    Total fits = total_over(exploration->failed, PLACE(0), 0, 1);
    Table *table = table_new("diagnostics", columns);
    EACH_EMBEDDING (m, k, exploration) {
        table_show(table, !counts_peaks(report, m) || !explored_well(exploration, m, k));
        table_text(table, method_name(report, m));
        table_number(table, NUMBER(report->source_counts, k));
        for (const Column *column = columns + 2; column->kind != CELL_TEXT; column++)
            table_number(table,
                         NUMBER(read_reals(exploration->file, column->name, PER_EMBEDDING), m, k));
        table_text(table, TEXT(causes, m, k));
    }
    page_section(exploration->page, "diagnostics", "Diagnostics");
    page_markup(exploration->page, "<p>Of %s, %s failed.</p>\n",
                counted(report, (double)fits.count, "fit"),
                fits.sum > 0 ? number_fixed(fits.sum, 0).text : "none");
    page_table(exploration->page, table,
               FIT_CAPTION " Any neighbour graph in several pieces was joined before embedding.");
}

/* "3 and 5 components or 10 and 25 peaks". */
static const char *counts_kept(const ExplorationReport *exploration)
{
    const Report *report = exploration->report;
    const char *text = "";
    for (int peaks = 0; peaks < 2; peaks++) {
        g_autoptr(GPtrArray) counts = g_ptr_array_new();
        for (int k = 0; k < report->counts; k++) {
            bool tried = false;
            for (int m = 0; m < report->methods; m++)
                tried |= counts_peaks(report, m) == peaks && INDEX(exploration->failed, m, k) >= 0;
            if (tried)
                g_ptr_array_add(counts, (gpointer)page_format(report->page, "%d",
                                                              INDEX(report->source_counts, k)));
        }
        if (counts->len)
            text = page_format(report->page, "%s%s%s %s", text, *text ? ", or " : "",
                               listed(report, counts), peaks ? "peaks" : "components");
    }
    return text;
}

static void add_methods(const ExplorationReport *exploration)
{
    const Report *report = exploration->report;
    const Variable *supervised =
        read_needed(exploration->file, "method_supervised", TYPE_INT, "method");
    Manuscript manuscript = manuscript_begin(report, "the whole cohort", NAN);
    manuscript_say(&manuscript,
                   "Each method was fitted to the whole cohort, keeping %s%s. Pairs of spectra "
                   "were compared by the %s of their features (%s). ",
                   counts_kept(exploration),
                   mean_over(supervised, PLACE(0), 0, 0) > 0
                       ? "; a supervised method gave each spectrum held-out coordinates"
                       : "",
                   exploration->similarity, manuscript_cite(&manuscript, "Zhvansky et al. 2021"));
    if (report->diagnoses.count || *exploration->batch)
        manuscript_say(
            &manuscript,
            "Separation by a label was the AUC with which similarity ranked pairs that "
            "share it above pairs that do not, among pairs from different patients%s. ",
            report->diagnoses.count && *exploration->batch ? page_format(
                report->page, ", holding the other label (class or %s) fixed", exploration->batch)
                                                           : "");
    if ((report->diagnoses.count || *exploration->batch) && report->used->separation_permutations)
        manuscript_say(&manuscript, "Its p-value came from %s of the label by patient. ",
                       counted(report, report->used->separation_permutations, "permutation"));
    manuscript_end(&manuscript);
}

void exploration_compose(const Report *report)
{
    Reader file = report->file;
    g_autofree int *shown = g_new(int, report->methods + 1);
    ExplorationReport exploration = {report,
                                     report->page,
                                     file,
                                     read_needed(file, "failed", TYPE_SHORT, PER_EMBEDDING),
                                     read_needed(file, "rank", TYPE_INT, PER_EMBEDDING),
                                     dataset_attribute(file.dataset, "similarity"),
                                     dataset_attribute(file.dataset, "batch_label"),
                                     shown};
    for (int m = 0; m < report->methods; m++)
        shown[m] = count_to_show(&exploration, m);
    page_markup(report->page, "<p class=\"aside\">%s · %s · %s similarity</p>\n",
                counted(report, report->samples, "spectrum"),
                counted(report, report->methods, "method"), exploration.similarity);
    separation_section(&exploration);
    cohort_section(report);
    similarity_section(&exploration);
    embeddings_section(&exploration);
    add_peak_table(&exploration);
    add_diagnostics(&exploration);
    add_methods(&exploration);
    provenance_section(report, "explore");
}
