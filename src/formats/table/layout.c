#include "formats/table/layout.h"

#include <string.h>

#include "core/axis.h"

enum {
    MAX_HEADER_ROWS = 12,

    /* Intensities are seldom in order for this long, so what is must be an axis. */
    LONG_RUN = 8
};

static const char *head_name(const Heads *heads, int index)
{
    return index < heads->count ? heads->names->pdata[index] : "";
}

/* Finding the table */

static int first_row_with_numbers(const CellTable *grid)
{
    int fallback = -1;
    for (int row = 0; row < cell_table_height(grid); row++) {
        int numbers = cell_table_row_is_wide(grid, row) ? cell_table_count_numbers(grid, row) : 0;
        if (numbers > 1)
            return row;
        if (numbers > 0 && fallback < 0)
            fallback = row;
    }
    return fallback;
}

static bool names_something(const CellTable *grid, int row, const Settings *settings)
{
    g_autoptr(GPtrArray) names = cell_table_row_texts(grid, row);
    for (guint i = 0; i < names->len; i++)
        if (name_meaning(names->pdata[i], settings).claim || name_axis_units(names->pdata[i]))
            return true;
    return false;
}

/* The first wide row that names a label or the axis, or else the start of the wide rows just above
 * the numbers. Over two columns, "Name, Smith" is the instrument's remark, so only the rows nearest
 * the numbers count. */
static int find_top(const CellTable *grid, int numbers, const Settings *settings)
{
    int highest = MAX(numbers - MAX_HEADER_ROWS, 0), top = numbers;
    if (grid->width <= 2) {
        for (; top > highest && cell_table_row(grid, top - 1)->filled == 2; top--) {
            g_autofree char *name = cell_text(cell_table_cell(grid, top - 1, 0));
            if (name_meaning(name, settings).claim < CLAIM_USUAL && !name_axis_units(name))
                return top == numbers ? top - 1 : top;
            if (name_meaning(name, settings).role == LABEL_ID)
                return top - 1;
        }
        return MAX(top, numbers - 1);
    }
    for (int row = highest; row <= numbers; row++)
        if (cell_table_row_is_wide(grid, row) && names_something(grid, row, settings))
            return row;
    while (top > highest && cell_table_row_is_wide(grid, top - 1)
           && (top == numbers
               || cell_table_row(grid, top - 1)->line + 1 == cell_table_row(grid, top)->line))
        top--;
    return top;
}

static int first_filled(const CellTable *grid, int row)
{
    Cells cells = cell_table_cells(grid, row);
    int column = 0;
    for (Bytes cell; cells_next(&cells, &cell) && cell.size == 0;)
        column++;
    return column;
}

static int find_left(const CellTable *grid, int top)
{
    int left = G_MAXINT;
    for (int row = top; row < MIN(top + MAX_HEADER_ROWS, cell_table_height(grid)); row++)
        if (cell_table_row_is_wide(grid, row))
            left = MIN(left, first_filled(grid, row));
    return left < grid->width ? left : 0;
}

static bool lacks_corner(const CellTable *grid, int top, const Settings *settings)
{
    const CellRow *row = cell_table_row(grid, top);
    return !grid->sheet && row->fields == grid->width - 1
           && (*row->text == '"' || !names_something(grid, top, settings));
}

static void read_across(const CellTable *grid, int top, const Settings *settings, Heads *across)
{
    GPtrArray *names = cell_table_row_texts(grid, top);
    if (lacks_corner(grid, top, settings))
        g_ptr_array_insert(names, 0, g_strdup(""));
    heads_init(across, names, settings);
    heads_find_points(across, grid);
}

/* Rows or columns */

static bool in_order(const Heads *heads)
{
    int start = heads->positive_start;
    return heads->axis && heads->points > 1
           && axis_direction(heads->axis + start, heads->points - start);
}

static bool is_axis(const Heads *heads)
{
    return heads->evident && in_order(heads);
}

/* Where the axis would be if the spectra lay in columns. */
static int find_axis_column(const Heads *across, int left)
{
    int id = across->at[LABEL_ID];
    bool may_head_samples =
        !is_axis(across) || (id < 0 && axis_counts(across->axis, across->points));
    int axis = -1;
    for (int column = left; column < across->count && may_head_samples; column++) {
        const char *units = name_axis_units(head_name(across, column));
        /* Spectrometers export Hz beside ppm, and only ppm holds between field strengths. */
        if (units
            && (axis < 0
                || (strcmp(units, "ppm") == 0
                    && strcmp(name_axis_units(head_name(across, axis)), "Hz") == 0)))
            axis = column;
    }
    if (axis >= 0)
        return axis;
    return id == across->count - 1 && !heads_have_label(across, id) ? id : left;
}

typedef enum { IN_ROWS = LAYOUT_ROWS, IN_COLUMNS = LAYOUT_COLUMNS, EITHER } Orientation;

/* Both edges are numbers in order. Ids are whole numbers, and most often count up. */
static Orientation judge_two_axes(const Heads *across, const Heads *down, bool corner_is_label)
{
    bool whole_across = axis_is_whole(across->axis, across->points);
    bool whole_down = axis_is_whole(down->axis, down->points);
    if (whole_across != whole_down)
        return whole_down ? IN_ROWS : IN_COLUMNS;
    bool counts_across = axis_counts(across->axis, across->points);
    if (corner_is_label)
        return whole_down
                       && !(counts_across && down->points > 4 * across->points
                            && !axis_counts(down->axis, down->points))
                   ? IN_ROWS
                   : EITHER;
    if (counts_across != axis_counts(down->axis, down->points))
        return counts_across ? IN_COLUMNS : IN_ROWS;
    return EITHER;
}

static Orientation judge_edges(const CellTable *grid, const Layout *layout, const Heads *across,
                               const Heads *down)
{
    const char *corner = head_name(across, layout->axis);
    bool mostly_values = down->evident && 2 * down->points >= down->count - MAX_HEADER_ROWS;
    bool corner_is_label = down->roles[0] < ROLE_POINT;
    if (!mostly_values
        || (across->at[LABEL_ID] >= 0 && across->at[LABEL_ID] != layout->axis
            && !name_axis_units(corner)))
        return IN_ROWS;
    if (name_axis_units(corner) || heads_have_label(down, 0))
        return IN_COLUMNS;
    if (grid->width - layout->left == 2 && down->points > 1 && !(corner_is_label && across->points))
        return in_order(down) ? IN_COLUMNS : EITHER;
    if (!is_axis(down))
        return IN_ROWS;
    if (down->roles[0] != ROLE_POINT && is_axis(across))
        return judge_two_axes(across, down, corner_is_label);
    if (down->roles[0] != ROLE_POINT)
        return corner_is_label && axis_is_whole(down->axis, down->points)
                       && (across->evident || axis_counts(down->axis, down->points))
                   ? IN_ROWS
                   : IN_COLUMNS;
    /* No header: the first column is an axis, or ids, or the first point. */
    if (cell_table_count_numbers(grid, layout->top) < grid->width - layout->left
        || (is_axis(across) && across->points >= LONG_RUN && down->points < LONG_RUN))
        return IN_ROWS;
    bool could_be_ids = axis_counts(down->axis, down->points) && down->points < grid->width;
    return down->points >= LONG_RUN && !could_be_ids ? IN_COLUMNS : EITHER;
}

static bool refuse_either(const CellTable *grid, const Layout *layout, Error *err)
{
    if (grid->width - layout->left == 2)
        return error_set(err, ERROR_INPUT,
                         "its first column is not in order, so it may hold the real and imaginary "
                         "parts of a FID; if it is an axis, set `layout` to columns");
    return error_set(err, ERROR_INPUT,
                     "the spectra could lie in its rows or in its columns; set `layout` to rows "
                     "or columns");
}

/* Spectra in rows */

static bool all_differ(const GPtrArray *texts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < texts->len; i++)
        if (*(char *)texts->pdata[i] && !g_hash_table_add(seen, texts->pdata[i]))
            return false;
    return true;
}

static bool column_differs(const CellTable *grid, int column, int first)
{
    g_autoptr(GPtrArray) texts =
        cell_table_column_texts(grid, column, first, cell_table_height(grid));
    return all_differ(texts);
}

static bool row_is_in_order(const CellTable *grid, int row, const Settings *settings)
{
    g_auto(Heads) heads = {0};
    read_across(grid, row, settings, &heads);
    return in_order(&heads);
}

static bool judge_header(const CellTable *grid, const Settings *settings, Layout *layout,
                         Error *err)
{
    const Heads *heads = &layout->heads;
    const char *corner = head_name(heads, layout->left);
    int next = layout->top + 1;
    layout->has_header = settings->header != HEADER_NO;
    if (settings->header >= 0 || heads_have_label(heads, -1) || !*corner || name_axis_units(corner)
        || cell_table_count_numbers(grid, layout->top) == 0)
        return true;
    layout->has_header = in_order(heads);
    if (!layout->has_header
        || (next < cell_table_height(grid) && !row_is_in_order(grid, next, settings)
            && (heads->points >= LONG_RUN / 2 || heads->roles[layout->left] != ROLE_POINT)))
        return true;
    return error_set(err, ERROR_INPUT,
                     "its first row could be the axis or a spectrum; set `header` to yes or no");
}

static void apply_column_numbers(Heads *heads, const Settings *settings)
{
    for (Label label = 0; label < LABEL_COUNT; label++)
        for (char *const *given = names_given(settings, label); given && *given; given++) {
            int column = heads_find(heads, *given);
            if (column >= 0 && heads->roles[column] != ROLE_POINT
                && heads->claims[label] < CLAIM_SETTING)
                heads_set_role(heads, column, label, CLAIM_SETTING);
        }
}

/* The points are the longest run of numbers in the first row. */
static void head_without_header(const CellTable *grid, const Settings *settings, Layout *layout)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    Cells cells = cell_table_cells(grid, layout->top);
    int run = 0, longest = 0, last = -1;
    double value;
    for (Bytes cell; (int)names->len < grid->width; g_ptr_array_add(names, g_strdup(""))) {
        cells_next(&cells, &cell);
        bool number = cell_table_number(grid, cell, &value) || cell_is_ambiguous(cell);
        run = number || (run > 0 && cell_is_missing(cell)) ? run + 1 : 0;
        if (run > longest) {
            longest = run;
            last = (int)names->len;
        }
    }
    heads_free(&layout->heads);
    heads_init(&layout->heads, names, settings);
    apply_column_numbers(&layout->heads, settings);
    heads_set_points(&layout->heads, grid, last - longest + 1, last);
}

/* The first spare column gives the ids if its values differ. With no header, the next gives the
 * classes. */
static void guess_labels(const CellTable *grid, Layout *layout)
{
    Heads *heads = &layout->heads;
    int column = layout->left;
    double value;
    heads_use_files_as_ids(heads);
    if (layout->first >= cell_table_height(grid) || column >= heads->count)
        return;
    bool is_measure =
        *head_name(heads, column)
        && cell_table_number(grid, cell_table_cell(grid, layout->first, column), &value);
    if (heads->at[LABEL_ID] < 0 && heads->roles[column] == ROLE_NONE && !is_measure
        && column_differs(grid, column, layout->first))
        heads_set_role(heads, column, LABEL_ID, CLAIM_WEAK);
    for (; !layout->has_header && heads->at[LABEL_CLASS] < 0 && column < heads->count; column++)
        if (heads->roles[column] == ROLE_NONE)
            heads_set_role(heads, column, LABEL_CLASS, CLAIM_WEAK);
}

/* Spectra in columns: a first row without a name gives the ids, and a second the classes. */
static void guess_label_rows(const CellTable *grid, Layout *layout, const char *corner)
{
    Heads *heads = &layout->heads;
    bool two_columns = grid->width - layout->left == 2;
    const char *units = name_axis_units(corner);
    heads->units = units && *units ? units : heads->units;
    layout->has_header = heads->roles[0] != ROLE_POINT;
    heads_use_files_as_ids(heads);
    if (heads->at[LABEL_ID] < 0 && heads->roles[0] == ROLE_NONE
        && !(two_columns && cell_table_count_numbers(grid, layout->top)))
        heads_set_role(heads, 0, LABEL_ID, CLAIM_WEAK);
    if (heads->at[LABEL_CLASS] < 0 && heads->count > 1 && heads->roles[0] == LABEL_ID
        && heads->roles[1] == ROLE_NONE && !*head_name(heads, 1)
        && !cell_table_has_fraction(grid, layout->top + 1))
        heads_set_role(heads, 1, LABEL_CLASS, CLAIM_WEAK);
}

static bool apply_point_columns(const CellTable *grid, const char *span, Heads *heads, Error *err)
{
    g_auto(GStrv) ends = g_strsplit(span, "..", 2);
    bool two = g_strv_length(ends) == 2;
    int first = two ? heads_find(heads, g_strstrip(ends[0])) : -1;
    int last = two ? heads_find(heads, g_strstrip(ends[1])) : -1;
    if (first < 0 || last < first)
        return error_set(err, ERROR_INPUT,
                         "`point-columns` is '%s', but must be two of its headings or column "
                         "numbers in order, as in 3..197",
                         span);
    heads_set_points(heads, grid, first, last);
    return true;
}

static bool choose_orientation(const CellTable *grid, const Settings *settings, Layout *layout,
                               Error *err)
{
    Heads *across = &layout->heads;
    int left = layout->left, axis = find_axis_column(across, left);
    bool heads_classes = across->at[LABEL_CLASS] == left && !across->points;
    bool labels_across = heads_have_label(across, heads_classes ? left : across->at[LABEL_ID])
                         && !name_axis_units(head_name(across, left));
    if (settings->layout == LAYOUT_ROWS || (settings->layout < 0 && labels_across))
        return true;

    g_auto(Heads) down = {0};
    heads_init(&down, cell_table_column_texts(grid, axis, layout->top, cell_table_height(grid)),
               settings);
    if ((settings->header == HEADER_YES || layout->lacks_corner) && down.roles[0] == ROLE_NONE)
        *(char *)down.names->pdata[0] = '\0';
    heads_find_points(&down, grid);
    layout->axis = axis;
    Orientation orientation =
        settings->layout >= 0 ? IN_COLUMNS : judge_edges(grid, layout, across, &down);
    if (orientation == EITHER)
        return refuse_either(grid, layout, err);
    layout->in_columns = orientation == IN_COLUMNS;

    if (layout->in_columns) {
        Heads swap = *across;
        *across = down;
        down = swap;
        guess_label_rows(grid, layout, head_name(&down, axis));
    }
    return true;
}

static bool refuse_no_table(Error *err)
{
    return error_set(err, ERROR_INPUT, "holds no spectra: it has no table of numbers");
}

static bool find_extent(CellTable *grid, const Settings *settings, Layout *layout, Error *err)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        int numbers = first_row_with_numbers(grid);
        if (numbers < 0 || grid->width < 2)
            return refuse_no_table(err);
        layout->top = find_top(grid, numbers, settings);
        if (attempt > 0 || layout->top < numbers || names_something(grid, numbers, settings))
            break;
        cell_table_uncomment_header(grid);
    }
    layout->left = find_left(grid, layout->top);
    return grid->width - layout->left > 1 || refuse_no_table(err);
}

bool layout_find(CellTable *grid, const Settings *settings, Layout *layout, Error *err)
{
    Heads *heads = &layout->heads;
    if (!find_extent(grid, settings, layout, err))
        return false;
    layout->lacks_corner = lacks_corner(grid, layout->top, settings);
    read_across(grid, layout->top, settings, heads);
    if (!choose_orientation(grid, settings, layout, err)
        || (!layout->in_columns && !judge_header(grid, settings, layout, err)))
        return false;
    layout->first = layout->top + layout->has_header;
    if (!layout->in_columns && !layout->has_header)
        head_without_header(grid, settings, layout);
    if (settings->point_columns && !apply_point_columns(grid, settings->point_columns, heads, err))
        return false;
    if (!layout->in_columns) {
        apply_column_numbers(heads, settings);
        guess_labels(grid, layout);
    }
    if (heads->points == 0)
        return error_set(err, ERROR_INPUT,
                         "holds no spectra that can be told from other numbers, as no headings are "
                         "axis values; to take columns as points, set `point-columns` to "
                         "FIRST..LAST");
    return heads_check(heads, err);
}

void layout_free(Layout *layout)
{
    heads_free(&layout->heads);
}
