#include "support/unit.h"

#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

#include "store/journal.h"

enum { FILE_HEAD = 28, RECORD_HEAD = 48, RECORDS = 4 };
static const char *const bodies[RECORDS] = {"first", "", "the third holds a \xf5TSK mark", "last"};

/* Sets one bit per record, and accepts nothing that was not written. */
static void tick_off(void *seen, const Digest *key, const void *bytes, size_t size)
{
    int record = key->bytes[0];
    assert_in_range(record, 0, RECORDS - 1);
    assert_memory_equal(key, &(Digest){{record}}, sizeof *key);
    assert_int_equal(size, strlen(bodies[record]));
    assert_memory_equal(bytes, bodies[record], size);
    *(int *)seen |= 1 << record;
}

static size_t end_of(int record)
{
    return record < 0 ? FILE_HEAD : end_of(record - 1) + RECORD_HEAD + strlen(bodies[record]);
}

/* Opens a journal of these bytes, appends what it lacks, and returns the file. */
static GBytes *complete(const void *bytes, size_t size, int *seen)
{
    Error err;
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    assert_true(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Journal) journal = journal_open(path, tick_off, seen, &err);
    assert_ok(journal);
    for (int i = 0; i < RECORDS; i++)
        if (!(*seen & 1 << i))
            assert_ok(journal_append(journal, &(Digest){{i}}, bodies[i], strlen(bodies[i]), &err));
    char *contents = NULL;
    assert_true(g_file_get_contents(path, &contents, &size, NULL));
    g_unlink(path);
    return g_bytes_new_take(contents, size);
}

static GByteArray *whole_journal(void)
{
    return g_bytes_unref_to_array(complete("", 0, &(int){0}));
}

UNIT_TEST(a_journal_cut_anywhere_keeps_its_whole_records_and_grows_back)
{
    g_autoptr(GByteArray) whole = whole_journal();
    assert_int_equal(whole->len, end_of(RECORDS - 1));
    for (size_t size = 0; size <= whole->len; size++) {
        int seen = 0, expected = 0;
        for (int i = 0; i < RECORDS; i++)
            expected |= (end_of(i) <= size) << i;
        g_autoptr(GBytes) mended = complete(whole->data, size, &seen);
        assert_int_equal(seen, expected);
        assert_int_equal(g_bytes_get_size(mended), whole->len);
        assert_memory_equal(g_bytes_get_data(mended, NULL), whole->data, whole->len);
    }
}

UNIT_TEST(any_flipped_bit_costs_only_its_own_record)
{
    g_autoptr(GByteArray) file = whole_journal();
    for (size_t bit = 0; bit < 8 * (size_t)file->len; bit++) {
        size_t at = bit / 8;
        int seen = 0, expected = 0;
        for (int i = 0; i < RECORDS; i++)
            expected |= (at < end_of(i - 1) || at >= end_of(i)) << i;
        Error err;
        JournalScan scan;
        file->data[at] ^= 1 << bit % 8;
        assert_ok(journal_scan(file->data, file->len, tick_off, &seen, &scan, &err));
        file->data[at] ^= 1 << bit % 8;
        assert_int_equal(seen, expected);
        assert_true(scan.damaged > 0 || scan.end < file->len);
    }
}

UNIT_TEST(a_newer_format_is_refused_by_name)
{
    g_autoptr(GByteArray) file = whole_journal();
    file->data[20] = 99;
    guint32 checksum = GUINT32_TO_LE((guint32)crc32(0, file->data, 24));
    memcpy(file->data + 24, &checksum, sizeof checksum);
    Error err;
    assert_false(journal_scan(file->data, file->len, tick_off, &(int){0}, &(JournalScan){0}, &err));
    assert_int_equal(err.code, ERROR_INPUT);
    assert_non_null(strstr(err.message, "format version 99"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_journal_cut_anywhere_keeps_its_whole_records_and_grows_back),
        cmocka_unit_test(any_flipped_bit_costs_only_its_own_record),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
