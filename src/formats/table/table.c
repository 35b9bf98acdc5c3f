/* Tables with spectra in rows or in columns, and so also two-column files. */
#include "formats/table/table.h"

#include "core/axis.h"
#include "formats/format.h"
#include "formats/labels.h"
#include "io/dates.h"

void table_add_fault(Table *table, int row, int column, char *cause)
{
    g_autofree char *place = cell_table_place(table->grid, row, column);
    faults_add(&table->faults, "%s: %s", place, cause);
    g_free(cause);
}

static GPtrArray *read_label(const Table *table, int head)
{
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    const CellTable *grid = table->grid;
    if (!table->layout->in_columns) {
        for (guint i = 0; i < table->rows->len; i++)
            g_ptr_array_add(values, cell_text(cell_table_cell(grid, table_row(table, i), head)));
        return values;
    }
    int row = table->layout->top + head;
    bool lacks_corner = head == 0 && table->layout->lacks_corner;
    Cells cells = cell_table_cells(grid, row);
    for (int column = lacks_corner; column < table->width; column++) {
        Bytes cell;
        cells_next(&cells, &cell);
        if (table->roles[column] == ROLE_POINT)
            g_ptr_array_add(values, cell_text(cell));
    }
    return values;
}

static void add_label_fault(Table *table, Label label, guint sample, const char *cause)
{
    int head = table->layout->heads.at[label], column = 0;
    if (!table->layout->in_columns) {
        table_add_fault(table, table_row(table, sample), head, g_strdup(cause));
        return;
    }
    for (guint seen = 0; table->roles[column] != ROLE_POINT || seen++ < sample;)
        column++;
    table_add_fault(table, table->layout->top + head, column, g_strdup(cause));
}

static void read_labels(Table *table)
{
    const Heads *heads = &table->layout->heads;
    for (Label label = 0; label < LABEL_COUNT; label++) {
        /* A lone column's heading is "intensity" or the like, so the file names the spectrum. */
        if (heads->at[label] < 0
            || (label == LABEL_ID && heads->claims[label] == CLAIM_WEAK && table->layout->in_columns
                && table->values == 1))
            continue;
        labels_take(table->cohort, label, read_label(table, heads->at[label]));
        if (heads->claims[label] == CLAIM_SETTING)
            labels_note_named(table->cohort, label, heads->names->pdata[heads->at[label]]);
    }
    GPtrArray *ids = table->cohort->labels[LABEL_ID], *dates = table->cohort->labels[LABEL_DATE];
    for (guint i = 0; ids && i < ids->len; i++)
        if (!*(char *)ids->pdata[i] && !faults_overflow(&table->faults))
            add_label_fault(table, LABEL_ID, i, "the id is blank");
    guint faulty = 0;
    Error cause;
    if (dates
        && !dates_normalise(dates, table->settings->date_order, table->grid->dates_from_1904,
                            &faulty, &cause))
        add_label_fault(table, LABEL_DATE, faulty, cause.message);
}

/* With no header, only its whole numbers among fractions give away an age or a class code. */
static bool check_unheaded_points(const Table *table, Error *err)
{
    View x = table->cohort->intensity;
    if (table->layout->in_columns || table->layout->has_header || table->settings->point_columns)
        return true;
    for (int edge = 0; edge < 2; edge++) {
        ptrdiff_t point = edge ? x.rows - 1 : 0, whole = 0, zeros = 0, fractions = 0;
        for (ptrdiff_t j = 0; j < x.cols; j++) {
            whole += axis_is_whole(view_column(x, j) + point, 1);
            zeros += view_column(x, j)[point] == 0;
            fractions += !axis_is_whole(view_column(x, j) + x.rows / 2, 1);
        }
        if (x.cols > 2 && whole == x.cols && zeros < x.cols && 4 * fractions > 3 * x.cols)
            return error_set(
                err, ERROR_INPUT,
                "it has no header, and its %s column of numbers holds only whole ones, "
                "like a label; add a header, or set `point-columns` to FIRST..LAST",
                edge ? "last" : "first");
    }
    return true;
}

static void describe(Table *table)
{
    const Heads *heads = &table->layout->heads;
    const CellTable *grid = table->grid;
    Cohort *cohort = table->cohort;
    cohort_set_axis(cohort, heads->axis);
    cohort->axis.units = g_intern_string(heads->axis ? heads->units : "");
    axis_set_ion_modes(&cohort->axis, 0, heads->positive_start);
    cohort->simulated = grid->simulated;
    for (guint i = 0; i < grid->comments->len; i++) {
        const CellRow *row = &g_array_index(grid->comments, CellRow, i);
        if (row->filled == table->width && row->filled > 2
            && row->line > cell_table_row(grid, table->layout->top)->line)
            g_ptr_array_add(table->skipped_rows, g_strdup_printf("line %d", row->line));
    }
    labels_note_list(cohort, table->skipped_rows,
                     "Left out table rows that hold no spectrum or point");
    labels_note_list(cohort, table->skipped_names,
                     "Left out columns that are neither points nor known labels (settings such as "
                     "`class-column` and `patient-column` can name one)");
    if (!table->layout->has_header && !table->layout->in_columns)
        cohort_note(cohort, NULL, "A table has no header, so its points are numbered from 1");
}

static bool read_table(Table *table, const Monitor *monitor, Error *err)
{
    table_choose(table);
    if (table->rows->len == 0 || table->values == 0)
        return error_set(err, ERROR_INPUT, "holds no spectra, only a header");
    if (!faults_none(&table->faults, err))
        return false;
    read_labels(table);
    if (!table_read_values(table, monitor, err) || !faults_none(&table->faults, err))
        return false;
    describe(table);
    return check_unheaded_points(table, err);
}

static int judge_sheet(CellTable *grid, const Settings *settings)
{
    g_auto(Layout) layout = {0};
    Error unused;
    if (!layout_find(grid, settings, &layout, &unused))
        return 0;
    return 1 + (layout.heads.points > 1) + (layout.heads.axis && layout.heads.points > 1);
}

static Cohort *read_cell_table(CellTable *grid, const Settings *settings, const Monitor *monitor,
                               Error *err)
{
    g_auto(Layout) layout = {0};
    if (!layout_find(grid, settings, &layout, err))
        return NULL;
    g_autoptr(Cohort) cohort = cohort_new();
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GPtrArray) skipped_rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) skipped_names = g_ptr_array_new_with_free_func(g_free);
    Table table = {grid,
                   &layout,
                   settings,
                   cohort,
                   rows,
                   .skipped_rows = skipped_rows,
                   .skipped_names = skipped_names};
    bool ok = read_table(&table, monitor, err);
    g_free(table.roles);
    faults_free(&table.faults);
    return ok ? g_steal_pointer(&cohort) : NULL;
}

static Cohort *table_read(Source *source, const Settings *settings, const Monitor *monitor,
                          Error *err)
{
    SheetChoice choice = {settings->sheet, "sheet", judge_sheet};
    g_autoptr(CellTable) grid = cell_table_read(source, settings, &choice, err);
    return grid ? read_cell_table(grid, settings, monitor, err) : NULL;
}

static bool table_recognise(G_GNUC_UNUSED Bytes head)
{
    return true;
}

const Format format_table = {.name = "table", .recognise = table_recognise, .read = table_read};
