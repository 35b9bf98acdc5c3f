/* Where the results came from, and how to get them again. */
#include <string.h>

#include "analysis/report/common/common.h"
#include "core/digest.h"

enum { MOST_SHOWN_INPUTS = 6 };

static void add_software(const Report *report)
{
    static const Column columns[] = {
        {"item", "Item", CELL_TEXT, false}, {"value", "Value", CELL_TEXT, false}, {0}};
    static const char *const attributes[][2] = {{"Computed by version", "program_version"},
                                                {"Libraries", "libraries"},
                                                {"Instruction set", "instruction_set"},
                                                {"File format", "format_version"}};
    Table *table = table_new("provenance", columns);
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        table_text(table, attributes[i][0]);
        table_text(table, dataset_attribute(report->file.dataset, attributes[i][1]));
    }
    table_text(table, "Reported by version");
    table_text(table, SPECTRIAL_VERSION);
    page_table(report->page, table, "The versions of spectrial and its libraries.");
}

/* Only the hashes, since a file is often named after its patient. */
static void add_inputs(const Report *report)
{
    static const Column columns[] = {
        {"input", "Input", CELL_COUNT, false}, {"sha256", "SHA-256", CELL_TEXT, false}, {0}};
    g_auto(GStrv) lines =
        g_strsplit(dataset_attribute(report->file.dataset, "input_sha256"), "\n", -1);
    Table *table = table_new("inputs", columns);
    int count = 0;
    for (char **line = lines; *line; line++) {
        size_t digits = strspn(*line, "0123456789abcdef");
        if (digits != 2 * (size_t)DIGEST_BYTES)
            continue;
        (*line)[digits] = '\0';
        table_show(table, count < MOST_SHOWN_INPUTS);
        table_number(table, ++count);
        table_text(table, *line);
    }
    page_table(report->page, table,
               "%s%s. File names can identify patients, so they are only in the NetCDF attribute "
               "input_sha256.",
               counted(report, count, "input file"),
               count > MOST_SHOWN_INPUTS ? "; the CSV file lists them all" : "");
}

void provenance_section(const Report *report, const char *command)
{
    page_section(report->page, "provenance", "Provenance");
    add_software(report);
    add_inputs(report);
    page_markup(report->page,
                "<p>To reproduce the results, save the settings below as <code>job.yaml</code> and "
                "run this on the same inputs, adding <code>--samples SHEET</code> if a sample "
                "sheet was among them:</p>\n"
                "<pre id=\"command\">spectrial %s job.yaml SPECTRA --out DIR</pre>\n"
                "<pre id=\"job\">%s</pre>\n",
                command, dataset_attribute(report->file.dataset, "settings"));
    if (report->asked->case_tables)
        page_markup(report->page,
                    "<p class=\"warning\">The files <code>tables/case-*.csv</code> name samples "
                    "and patients. This page and the other files do not.</p>\n");
}
