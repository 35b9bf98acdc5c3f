#include "formats/table/cell_table.h"

#include <string.h>

#include "core/axis.h"

enum { LETTERS = 26, NARROW = 3 };

void cell_table_free(CellTable *grid)
{
    if (!grid)
        return;
    g_array_unref(grid->rows);
    g_array_unref(grid->comments);
    g_free(grid->sheet);
    g_free(grid->storage);
    g_free(grid);
}

Bytes cell_table_cell(const CellTable *grid, int row, int column)
{
    Cells cells = cell_table_cells(grid, row);
    Bytes cell;
    while (cells_next(&cells, &cell) && column > 0)
        column--;
    return cell;
}

GPtrArray *cell_table_row_texts(const CellTable *grid, int row)
{
    guint count = cell_table_row(grid, row)->filled;
    GPtrArray *texts = g_ptr_array_new_full(count, g_free);
    Cells cells = cell_table_cells(grid, row);
    for (Bytes cell; texts->len < count && cells_next(&cells, &cell);)
        g_ptr_array_add(texts, cell_text(cell));
    return texts;
}

GPtrArray *cell_table_column_texts(const CellTable *grid, int column, int first, int end)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (int row = first; row < end; row++)
        g_ptr_array_add(texts, cell_text(cell_table_cell(grid, row, column)));
    return texts;
}

int cell_table_count_numbers(const CellTable *grid, int row)
{
    Cells cells = cell_table_cells(grid, row);
    int count = 0;
    double value;
    for (Bytes cell; cells_next(&cells, &cell);)
        count += cell_table_number(grid, cell, &value) || cell_is_ambiguous(cell);
    return count;
}

int cell_table_count_distinct(const CellTable *grid, int column, int first)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int count = 0;
    for (int row = first; row < cell_table_height(grid); row++) {
        Bytes cell = cell_table_cell(grid, row, column);
        count += cell.size == 0 || g_hash_table_add(seen, cell_text(cell));
    }
    return count;
}

static Content content_of(const CellTable *grid, Bytes cell)
{
    double value;
    if (cell_table_number(grid, cell, &value) || cell_is_ambiguous(cell))
        return HOLDS_NUMBERS;
    return cell.size == 0 ? HOLDS_NOTHING : cell_is_missing(cell) ? HOLDS_MISSING : HOLDS_TEXT;
}

int cell_table_survey_row(const CellTable *grid, int row, int width, Content *content)
{
    Cells cells = cell_table_cells(grid, row);
    int open = width;
    Bytes cell;
    for (int column = 0; column < width && cells_next(&cells, &cell); column++) {
        Content own = content[column] == HOLDS_NUMBERS ? HOLDS_NUMBERS : content_of(grid, cell);
        content[column] = MAX(content[column], own);
        open -= own == HOLDS_NUMBERS;
    }
    return open;
}

Content *cell_table_survey(const CellTable *grid, int first, int end, int width)
{
    Content *content = g_new0(Content, width + 1);
    for (int row = first; row < end; row++)
        cell_table_survey_row(grid, row, width, content);
    return content;
}

Content cell_table_row_content(const CellTable *grid, int row, int first)
{
    Cells cells = cell_table_cells(grid, row);
    Content most = HOLDS_NOTHING;
    for (Bytes cell; most < HOLDS_NUMBERS && cells_next(&cells, &cell); first--) {
        Content own = first > 0 ? HOLDS_NOTHING : content_of(grid, cell);
        most = MAX(most, own);
    }
    return most;
}

bool cell_table_has_fraction(const CellTable *grid, int row)
{
    Cells cells = cell_table_cells(grid, row);
    double value;
    for (Bytes cell; cells_next(&cells, &cell);)
        if (cell_table_number(grid, cell, &value) && !axis_is_whole(&value, 1))
            return true;
    return false;
}

bool cell_table_row_is_wide(const CellTable *grid, int row)
{
    int filled = cell_table_row(grid, row)->filled;
    /* R leaves out the heading of its row names. Spaces split a title into any number of cells. */
    return filled >= grid->width - (grid->width > NARROW)
           && (grid->separator != ' ' || filled <= grid->width + (grid->width > NARROW));
}

static int count_texts(const CellTable *grid, int row)
{
    Cells cells = cell_table_cells(grid, row);
    int count = 0;
    for (Bytes cell; cells_next(&cells, &cell);)
        count += cell.size > 0 && !cell_is_missing(cell);
    return count - cell_table_count_numbers(grid, row);
}

int cell_table_header(const CellTable *grid)
{
    int header = -1;
    for (int row = 0; row < cell_table_height(grid); row++) {
        int numbers = cell_table_count_numbers(grid, row), texts = count_texts(grid, row);
        bool wide = cell_table_row_is_wide(grid, row);
        if ((numbers > texts || (numbers > 1 && header >= 0)) && (wide || header >= 0))
            break;
        if (wide && (numbers == 0 || header < 0))
            header = row;
    }
    return header;
}

void cell_table_uncomment_header(CellTable *grid)
{
    int top = 0;
    while (top < cell_table_height(grid) && !cell_table_row_is_wide(grid, top))
        top++;
    for (guint i = 0; top < cell_table_height(grid) && i < grid->comments->len; i++) {
        CellRow row = g_array_index(grid->comments, CellRow, i);
        if (*row.text != '#' || memchr(row.text, '=', row.size)
            || row.line + 1 != cell_table_row(grid, top)->line)
            continue;
        int lone_mark = grid->separator == ' ' && g_ascii_isspace(row.text[1]);
        row = (CellRow){row.text + 1, row.size - 1, row.line, row.fields - lone_mark,
                        row.filled - lone_mark};
        if (row.filled >= grid->width && row.filled <= cell_table_row(grid, top)->fields) {
            g_array_insert_val(grid->rows, top, row);
            g_array_remove_index(grid->comments, i);
        }
        return;
    }
}

char *cell_table_place(const CellTable *grid, int row, int column)
{
    int line = cell_table_row(grid, row)->line;
    if (!grid->sheet)
        return column < 0 ? g_strdup_printf("line %d", line)
                          : g_strdup_printf("line %d, column %d", line, column + 1);
    char letters[8] = "", *first = letters + sizeof letters - 1;
    for (int rest = column + 1; rest > 0; rest = (rest - 1) / LETTERS)
        *--first = (char)('A' + (rest - 1) % LETTERS);
    return g_strdup_printf("sheet '%s', %s %s%d", grid->sheet, column < 0 ? "row" : "cell", first,
                           line);
}

char *cell_table_why_not_number(Bytes cell)
{
    enum { SHOWN = 40 };
    double value;
    g_autofree char *text = cell_text((Bytes){cell.data, MIN(cell.size, SHOWN)});
    if (cell_is_ambiguous(cell))
        return g_strdup_printf("'%s' could have decimals or thousands; set `decimal` to point or "
                               "comma",
                               text);
    if (cell_number(cell, '.', false, &value) || cell_number(cell, ',', false, &value))
        return g_strdup_printf("'%s' has another decimal mark than the rest of the table", text);
    return g_strdup_printf("'%s' is not a finite number", text);
}
