/* Decides which rank gets which tasks next. It knows no clock, thread or message, so the same code
 * can be replayed for a cluster of any size. */
#pragma once

#include "parallel/schedule.h"

/** Neighbouring places in the dealer's order, for one thread to work through. */
typedef struct {
    int rank;
    ptrdiff_t first, count;
} Batch;

typedef struct Dealer Dealer;

/** Copies the tasks. Rank r has threads[r] compute threads. */
Dealer *dealer_new(const TaskCost *tasks, ptrdiff_t count, const int *threads, int ranks);
void dealer_free(Dealer *dealer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dealer, dealer_free)

/** The id of the task at a place in the order, which is by round and then longest first, but for
 * some long and some short tasks. */
ptrdiff_t dealer_task(const Dealer *dealer, ptrdiff_t place);
/** False once no rank should get more until a batch comes back. */
bool dealer_next(Dealer *dealer, Batch *batch);
void dealer_take_back(Dealer *dealer, Batch batch);
/** Batches dealt and not yet taken back. */
ptrdiff_t dealer_outstanding(const Dealer *dealer);
double dealer_cost(const Dealer *dealer, ptrdiff_t place);
