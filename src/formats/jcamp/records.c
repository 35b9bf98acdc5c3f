#include "formats/jcamp/records.h"

#include <math.h>
#include <string.h>

#include "formats/mr/lines.h"
#include "io/number.h"

static bool is_ignored(char c)
{
    return c == ' ' || c == '\t' || c == '-' || c == '/' || c == '_';
}

static bool is_label(Bytes given, const char *label)
{
    if (*label == '$' || *given.data == '$')
        return *label == *given.data && given.size == strlen(label)
               && bytes_start_with(given, label);
    for (const char *at = given.data, *end = at + given.size;; at++, label++) {
        while (at < end && is_ignored(*at))
            at++;
        while (is_ignored(*label))
            label++;
        if (at == end || !*label || g_ascii_toupper(*at) != *label)
            return at == end && !*label;
    }
}

static Bytes trimmed(Bytes text)
{
    while (text.size && g_ascii_isspace(*text.data))
        text = (Bytes){text.data + 1, text.size - 1};
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool records_find(Bytes text, Record *records, int count)
{
    Record *open = NULL;
    bool ended = false;
    for (Lines lines = lines_of(text); lines_next(&lines);) {
        Bytes line = lines.line;
        const char *equals =
            bytes_start_with(line, "##") ? memchr(line.data, '=', line.size) : NULL;
        if (equals) {
            Bytes label = trimmed((Bytes){line.data + 2, equals - line.data - 2});
            ended |= is_label(label, "END");
            open = NULL;
            for (Record *record = records; record < records + count; record++)
                if (is_label(label, record->label) && record->count++ == 0 && !ended)
                    open = record;
            if (open)
                *open = (Record){open->label, {equals + 1, 0}, lines.number, 1};
        }
        if (open)
            open->value.size = line.data + line.size - open->value.data;
    }
    return ended;
}

Bytes record_strip_comment(Bytes line)
{
    const char *comment = memmem(line.data, line.size, "$$", 2);
    return comment ? trimmed((Bytes){line.data, comment - line.data}) : line;
}

Bytes record_text(const Record *record)
{
    Lines lines = lines_of(record->value);
    return lines_next(&lines) ? record_strip_comment(lines.line) : (Bytes){"", 0};
}

bool record_has(const Record *record, const char *word)
{
    return bytes_after(record_text(record), word).data != NULL;
}

bool record_number(const Record *record, double *value, Error *err)
{
    Bytes text = record_text(record);
    if (!record->value.data)
        return error_set(err, ERROR_INPUT, "has no ##%s=", record->label);
    return number_parse(text.data, text.size, '.', value)
           || error_set(err, ERROR_INPUT, "line %zu: ##%s= is not a number%s", record->line,
                        record->label, record_has(record, ",") ? " with a decimal point" : "");
}

bool record_optional(const Record *record, double *value, Error *err)
{
    return record_text(record).size == 0 || record_number(record, value, err);
}

bool record_whole(const Record *record, ptrdiff_t least, ptrdiff_t most, ptrdiff_t *value,
                  Error *err)
{
    double number = 0;
    if (!record_number(record, &number, err))
        return false;
    if (number < (double)least || number > (double)most || number != floor(number))
        return error_set(err, ERROR_INPUT, "line %zu: ##%s= is not a whole number from %td to %td",
                         record->line, record->label, least, most);
    *value = (ptrdiff_t)number;
    return true;
}

int record_ion_mode(const Record *record)
{
    Bytes text = record_text(record);
    return text.size ? (text.data[text.size - 1] == '+') - (text.data[text.size - 1] == '-') : 0;
}

const char *record_nucleus(const Record *record)
{
    Bytes text = record_text(record);
    g_autoptr(GString) mass = g_string_new(NULL), element = g_string_new(NULL);
    for (size_t i = 0; i < text.size; i++)
        if (g_ascii_isdigit(text.data[i]))
            g_string_append_c(mass, text.data[i]);
        else if (g_ascii_isalpha(text.data[i]))
            g_string_append_c(element, g_ascii_toupper(text.data[i]));
    bool isotope = mass->len >= 1 && mass->len <= 3 && element->len >= 1 && element->len <= 2;
    return g_intern_string(isotope ? g_string_append(mass, element->str)->str : "");
}
