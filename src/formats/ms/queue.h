/* Decodes batches of scans on several threads. Their peaks reach the Scans in the file's order and
 * on the caller's thread, so the result does not depend on the threads. */
#pragma once

#include "formats/ms/binary.h"
#include "formats/ms/scans.h"

typedef struct ScanQueue ScanQueue;

ScanQueue *scan_queue_new(Scans *scans, const Settings *settings);
void scan_queue_free(ScanQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScanQueue, scan_queue_free)

/** Where the next scan's array of this kind is to be gathered; empty at first. ARRAY_PAIRS stands
 * for both of the others. */
Encoded *scan_queue_array(ScanQueue *queue, ArrayKind kind);
/** Sends off the gathered arrays. False once some scan has failed; scan_queue_drain says why. */
MUST_USE bool scan_queue_push(ScanQueue *queue, const Scan *scan);
/** Passes on the scans that are left. Reports the first that failed, by its name. */
MUST_USE bool scan_queue_drain(ScanQueue *queue, Error *err);
