#include "formats/table/group_table.h"

#include <math.h>

#include "formats/table/cell_table.h"

enum { MOST_COLUMNS = 1000, MOST_CELLS = 100000000 };
enum { LABELS = -1, NAMELESS = -2 };

static bool refuse_cell(const CellTable *grid, int row, int column, const char *cause, Error *err)
{
    g_autofree char *place = cell_table_place(grid, row, column);

    return error_set(err, ERROR_INPUT, "%s: %s", place, cause);
}

/** Groups share their measure, so a row of units repeats one word. */
static bool is_units_row(const CellTable *grid, int row)
{
    if (row < 1 || !cell_table_row_is_wide(grid, row - 1))
        return false;
    g_autoptr(GPtrArray) texts = cell_table_row_texts(grid, row);
    bool same = texts->len > 1;

    for (guint i = 0; same && i < texts->len; i++)
        same =
            !*(char *)texts->pdata[i] || g_str_equal(texts->pdata[i], texts->pdata[texts->len - 1]);
    return same;
}

/** The first row of values. `header` is the row of names, or -1 if there is none. */
static bool find_body(CellTable *grid, const Settings *settings, int *header, int *body, Error *err)
{
    int top = 0;

    if (settings->header != HEADER_NO && cell_table_header(grid) < 0)
        cell_table_uncomment_header(grid);
    while (top + 1 < cell_table_height(grid) && !cell_table_row_is_wide(grid, top))
        top++;
    *header = settings->header == HEADER_NO ? -1 : cell_table_header(grid);
    if (*header < 0 && settings->header != HEADER_NO) {
        if (settings->header != HEADER_YES)
            return refuse_cell(grid, top, -1,
                               "these numbers could be names of groups or their first values; "
                               "say which with --header yes or --header no",
                               err);
        *header = top;
    }
    *body = *header < 0 ? top : *header + 1;
    if (is_units_row(grid, *header))
        --*header;
    return *body < cell_table_height(grid)
           || refuse_cell(grid, *header, -1, "there are no values below these names", err);
}

static GPtrArray *column_names(const CellTable *grid, int header)
{
    if (header >= 0)
        return cell_table_row_texts(grid, header);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (int row = 0; row < cell_table_height(grid); row++)
        while ((int)names->len < cell_table_row(grid, row)->filled)
            g_ptr_array_add(names, g_strdup_printf("column %u", names->len + 1));
    return names;
}

/** A cell that does not open with a letter may be a mistyped number, and must not be passed over.
 */
static bool holds_only_words(const CellTable *grid, int body, int column)
{
    bool any = false;

    for (int row = body; row < cell_table_height(grid); row++) {
        Bytes cell = cell_table_cell(grid, row, column);

        if (cell_is_missing(cell))
            continue;
        if (!g_unichar_isalpha(g_utf8_get_char(cell.data)))
            return false;
        any = true;
    }
    return any;
}

/** Each column's group, LABELS or NAMELESS. Adds the groups' names to `names`. */
static int *assign_columns(const CellTable *grid, int body, const GPtrArray *headings,
                           const Monitor *monitor, GPtrArray *names)
{
    int *groups = g_new0(int, headings->len + 1);

    for (int column = 0; column < (int)headings->len; column++) {
        const char *heading = headings->pdata[column];

        if (!*heading) {
            groups[column] = names->len == 0 ? LABELS : NAMELESS;
        } else if (holds_only_words(grid, body, column)) {
            monitor_note(monitor, "column '%s' holds words, so it is not a group", heading);
            groups[column] = LABELS;
        } else {
            groups[column] = (int)names->len;
            g_ptr_array_add(names, g_strdup(heading));
        }
    }
    return groups;
}

/** Fills row `place` of `values`. */
static bool read_row(const CellTable *grid, int row, const int *groups, int columns, Matrix *values,
                     int place, Error *err)
{
    Cells cells = cell_table_cells(grid, row);

    for (int column = 0; column < MAX(columns, cell_table_row(grid, row)->filled); column++) {
        int group = column < columns ? groups[column] : NAMELESS;
        double value;
        Bytes cell;

        cells_next(&cells, &cell);
        if (group == NAMELESS && cell.size > 0)
            return refuse_cell(grid, row, column, "this value has no name above it", err);
        if (group < 0)
            continue;
        bool is_number = cell_table_number(grid, cell, &value);

        if (!is_number && !cell_is_missing(cell)) {
            g_autofree char *cause = cell_table_why_not_number(cell);

            return refuse_cell(grid, row, column, cause, err);
        }
        matrix_column(values, group)[place] = is_number ? value : NAN;
    }
    return true;
}

static bool read_groups(CellTable *grid, const Settings *settings, const Monitor *monitor,
                        GroupTable *table, Error *err)
{
    int header, body;

    if (!find_body(grid, settings, &header, &body, err))
        return false;
    g_autoptr(GPtrArray) headings = column_names(grid, header);
    int rows = cell_table_height(grid) - body, columns = (int)headings->len;

    if (columns > MOST_COLUMNS || (double)rows * columns > MOST_CELLS)
        return error_set(err, ERROR_INPUT, "more than %d columns or %d cells", MOST_COLUMNS,
                         MOST_CELLS);
    table->names = g_ptr_array_new_with_free_func(g_free);
    g_autofree int *groups = assign_columns(grid, body, headings, monitor, table->names);

    if (table->names->len < 2 && (int)table->names->len < columns)
        return error_set(err, ERROR_INPUT,
                         "fewer than two columns hold numbers; give each group its own column");
    if (!matrix_alloc(&table->values, rows, table->names->len, err))
        return false;
    for (int row = 0; row < rows; row++)
        if (!read_row(grid, body + row, groups, columns, &table->values, row, err))
            return false;
    return true;
}

bool group_table_read(const char *path, const Settings *settings, const Monitor *monitor,
                      GroupTable *table, Error *err)
{
    g_autoptr(Source) source = source_open(path, err);
    g_autoptr(CellTable) grid = source ? cell_table_read(source, settings, NULL, err) : NULL;

    return (grid && cell_table_check_text(grid, MAX(cell_table_header(grid), 0), err)
            && read_groups(grid, settings, monitor, table, err))
           || error_wrap(err, "%s", path);
}

void group_table_free(GroupTable *table)
{
    g_clear_pointer(&table->names, g_ptr_array_unref);
    matrix_free(&table->values);
}
