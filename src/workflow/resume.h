/* The master's account of a study: which tasks are finished, in the journal and in the results. */
#pragma once

#include "parallel/schedule.h"
#include "store/folder.h"
#include "study/study.h"

typedef struct Ledger Ledger;

/** Fills in every task that the folder's journal already holds. Borrows the study and folder. */
Ledger *ledger_open(const Study *study, const Folder *folder, const Monitor *monitor, Error *err);
void ledger_close(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_close)

ptrdiff_t ledger_finished(const Ledger *ledger);
/** The tasks still to be computed, for the caller to free. */
Task *ledger_missing(const Ledger *ledger, ptrdiff_t *count);

MUST_USE bool ledger_record(Ledger *ledger, ptrdiff_t task, const void *outcome, size_t size,
                            Error *err);
/** Call it often: keeps the journal synced, and checks that the folder is still this run's. */
MUST_USE bool ledger_tend(Ledger *ledger, Error *err);
MUST_USE bool ledger_sync(Ledger *ledger, Error *err);
/** The results of a finished study, which the ledger still owns. */
Dataset *ledger_results(Ledger *ledger, Error *err);
