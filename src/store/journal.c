#include "store/journal.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#define SIGNATURE "spectrial journal\n\0"
#define RECORD_MARK "\xf5TSK"
enum { FORMAT_VERSION = 2, SYNC_EVERY_US = 2 * G_USEC_PER_SEC };

/* Numbers are little-endian. Each structure ends in the CRC-32 of its other bytes. */
typedef struct {
    char signature[sizeof SIGNATURE];
    guint32 version, check;
} FileHead;

/* Checked on its own, so that a damaged size is never followed. */
typedef struct {
    char mark[sizeof RECORD_MARK - 1];
    Digest key;
    guint32 size, body_check, check;
} RecordHead;

G_STATIC_ASSERT(sizeof(FileHead) == 28 && sizeof(RecordHead) == 48);

struct Journal {
    char *path;
    int descriptor;
    size_t damaged;
    bool unsynced;
    gint64 last_sync;
};

static guint32 checksum(const void *bytes, size_t size)
{
    return GUINT32_TO_LE(libdeflate_crc32(0, bytes, size));
}

#define HEAD_CHECK(head) checksum(&(head), sizeof(head) - sizeof(head).check)

/* Returns how far to move on from `at`, and reads the record there if it is intact. */
static size_t read_record(const char *bytes, size_t size, size_t at, JournalReader *reader,
                          void *user, JournalScan *scan)
{
    RecordHead head;
    memcpy(&head, bytes + at, sizeof head);
    if (head.check != HEAD_CHECK(head))
        return 1;
    size_t start = at + sizeof head, length = GUINT32_FROM_LE(head.size);
    if (length > size - start)
        return size - at;
    if (head.body_check == checksum(bytes + start, length)) {
        reader(user, &head.key, bytes + start, length);
        scan->damaged += at - scan->end;
        scan->end = start + length;
    }
    return sizeof head + length;
}

bool journal_scan(const void *bytes, size_t size, JournalReader *reader, void *user,
                  JournalScan *scan, Error *err)
{
    *scan = (JournalScan){0};
    FileHead head;
    if (size < sizeof head)
        return true;
    memcpy(&head, bytes, sizeof head);
    if (head.check == HEAD_CHECK(head)) {
        if (GUINT32_FROM_LE(head.version) > FORMAT_VERSION)
            return error_set(err, ERROR_INPUT,
                             "it has format version %u, and spectrial %s reads up to version %d; "
                             "resume with the newer spectrial that wrote it",
                             GUINT32_FROM_LE(head.version), SPECTRIAL_VERSION, FORMAT_VERSION);
        scan->end = sizeof head;
    }
    const char *text = bytes;
    for (size_t at = scan->end; size - at >= sizeof(RecordHead);) {
        const char *mark = memmem(text + at, size - at, RECORD_MARK, strlen(RECORD_MARK));
        if (!mark || size - (mark - text) < sizeof(RecordHead))
            break;
        at = mark - text;
        at += read_record(text, size, at, reader, user, scan);
    }
    return true;
}

static bool failed(const Journal *journal, Error *err)
{
    return error_set(err, ERROR_SYSTEM, "%s: %s", journal->path, g_strerror(errno));
}

static bool write_all(Journal *journal, const void *bytes, size_t size, Error *err)
{
    journal->unsynced = true;
    for (size_t written = 0; written < size;) {
        ssize_t count = write(journal->descriptor, (const char *)bytes + written, size - written);
        if (count < 0 && errno != EINTR)
            return failed(journal, err);
        written += MAX(count, 0);
    }
    return true;
}

static bool resume(Journal *journal, JournalReader *reader, void *user, Error *err)
{
    journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (journal->descriptor < 0)
        return failed(journal, err);
    JournalScan scan = {0};
    GError *cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(journal->descriptor, FALSE, &cause);
    if (!(file ? journal_scan(g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                              reader, user, &scan, err)
               : error_take(err, ERROR_SYSTEM, cause)))
        return error_wrap(err, "%s", journal->path);
    journal->damaged = scan.damaged;
    if (ftruncate(journal->descriptor, (off_t)scan.end) != 0)
        return failed(journal, err);
    FileHead head = {SIGNATURE, GUINT32_TO_LE(FORMAT_VERSION), 0};
    head.check = HEAD_CHECK(head);
    return scan.end > 0 || write_all(journal, &head, sizeof head, err);
}

Journal *journal_open(const char *path, JournalReader *reader, void *user, Error *err)
{
    g_autoptr(Journal) journal = g_new0(Journal, 1);
    journal->path = g_strdup(path);
    journal->last_sync = g_get_monotonic_time();
    return resume(journal, reader, user, err) ? g_steal_pointer(&journal) : NULL;
}

void journal_close(Journal *journal)
{
    if (!journal)
        return;
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    g_free(journal->path);
    g_free(journal);
}

size_t journal_damage(const Journal *journal)
{
    return journal->damaged;
}

bool journal_append(Journal *journal, const Digest *key, const void *bytes, size_t size, Error *err)
{
    g_assert(size <= G_MAXINT32);
    RecordHead head = {{0}, *key, GUINT32_TO_LE((guint32)size), checksum(bytes, size), 0};
    memcpy(head.mark, RECORD_MARK, sizeof head.mark);
    head.check = HEAD_CHECK(head);
    g_autoptr(GByteArray) record = g_byte_array_sized_new((guint)(sizeof head + size));
    g_byte_array_append(record, (const guint8 *)&head, sizeof head);
    g_byte_array_append(record, bytes, (guint)size);
    return write_all(journal, record->data, record->len, err);
}

bool journal_sync(Journal *journal, Error *err)
{
    if (journal->unsynced && fdatasync(journal->descriptor) != 0)
        return failed(journal, err);
    journal->unsynced = false;
    journal->last_sync = g_get_monotonic_time();
    return true;
}

bool journal_sync_if_due(Journal *journal, Error *err)
{
    return g_get_monotonic_time() - journal->last_sync < SYNC_EVERY_US
           || journal_sync(journal, err);
}
