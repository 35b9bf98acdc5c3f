/* Finished tasks by key, in a file that only grows. See docs/internals/storage.md. */
#pragma once

#include "core/digest.h"
#include "core/error.h"

/** Receives each intact record, oldest first. The bytes are not aligned. */
typedef void JournalReader(void *user, const Digest *key, const void *bytes, size_t size);

typedef struct {
    size_t end;     /* of the last intact record; what follows is a torn tail */
    size_t damaged; /* bytes before that which belong to no intact record */
} JournalScan;

/** Reads a journal's bytes, passing over damage. Refuses only a newer format. */
MUST_USE bool journal_scan(const void *bytes, size_t size, JournalReader *reader, void *user,
                           JournalScan *scan, Error *err);

typedef struct Journal Journal;

/** Reads the file, creating it if need be, and cuts off a torn tail. */
Journal *journal_open(const char *path, JournalReader *reader, void *user, Error *err);
/** Call journal_sync first, which can report a failure. */
void journal_close(Journal *journal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Journal, journal_close)

/** The bytes that journal_open found damaged. */
size_t journal_damage(const Journal *journal);
/** Once it returns, the record survives the end of the process. */
MUST_USE bool journal_append(Journal *journal, const Digest *key, const void *bytes, size_t size,
                             Error *err);
/** Once it returns, every record survives the end of the machine. */
MUST_USE bool journal_sync(Journal *journal, Error *err);
/** Syncs if the last sync is a few seconds old. */
MUST_USE bool journal_sync_if_due(Journal *journal, Error *err);
