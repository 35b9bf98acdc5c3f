#include "formats/ms/queue.h"

#include "formats/format.h"

enum {
    MAX_THREADS = 4, /* more could not be fed by one XML parser */
    MAX_PENDING = 32,
    PENDING_BYTES = 2 << 20,
    WAKING_BYTES = 128 << 10, /* less work does not repay waking a thread */
    REUSED_BYTES = 1 << 20
};

typedef struct {
    Scan scan;
    Encoded arrays[ARRAY_KIND_COUNT];
    Buffer values[ARRAY_KIND_COUNT];
    ptrdiff_t count; /* of peaks */
    size_t bytes;    /* of text */
    bool done, ok;
    Error error;
} ScanJob;

struct ScanQueue {
    /* The caller's alone. */
    Scans *scans;
    ScanJob *next;
    GQueue pending, spare; /* ScanJob; the pending ones in the file's order */
    size_t pending_bytes;
    Decoder decoder;
    bool failed;
    Error error;
    GThread *helpers[MAX_THREADS - 1];
    guint helper_count, helpers_allowed;
    /* Under the lock, like each job's `done`. */
    GMutex lock;
    GCond work_came, work_done;
    GQueue unstarted;
    size_t unstarted_bytes;
    bool closing;
};

static void job_free(gpointer item)
{
    ScanJob *job = item;
    for (ArrayKind kind = 0; job && kind < ARRAY_KIND_COUNT; kind++) {
        buffer_free(&job->arrays[kind].text);
        buffer_free(&job->values[kind]);
    }
    g_free(job);
}

static bool split_pairs(ScanJob *job, Error *err)
{
    job->count = job->arrays[ARRAY_PAIRS].encoding.count / 2;
    if (!buffer_reserve(&job->values[ARRAY_MZ], sizeof(double) * job->count, err)
        || !buffer_reserve(&job->values[ARRAY_INTENSITY], sizeof(double) * job->count, err))
        return false;
    const double *pairs = job->values[ARRAY_PAIRS].data;
    double *mz = job->values[ARRAY_MZ].data, *intensity = job->values[ARRAY_INTENSITY].data;
    for (ptrdiff_t i = 0; i < job->count; i++) {
        mz[i] = pairs[2 * i];
        intensity[i] = pairs[2 * i + 1];
    }
    return true;
}

static bool decode_job(ScanJob *job, Decoder *decoder, Error *err)
{
    for (ArrayKind kind = ARRAY_MZ; kind < ARRAY_KIND_COUNT; kind++)
        if (job->arrays[kind].encoding.type
            && !decoder_run(decoder, &job->arrays[kind], &job->values[kind], err))
            return error_wrap(err, "%s array", array_names[kind]);
    if (job->arrays[ARRAY_PAIRS].encoding.type)
        return split_pairs(job, err);
    job->count = job->arrays[ARRAY_MZ].encoding.count;
    return job->count == job->arrays[ARRAY_INTENSITY].encoding.count
           || error_set(err, ERROR_INPUT, "has %td m/z values but %td intensities", job->count,
                        job->arrays[ARRAY_INTENSITY].encoding.count);
}

/* Called with the lock, which it gives up meanwhile. False if no job is waiting. */
static bool work_once(ScanQueue *queue, Decoder *decoder)
{
    ScanJob *job = g_queue_pop_head(&queue->unstarted);
    if (!job)
        return false;
    queue->unstarted_bytes -= job->bytes;
    g_mutex_unlock(&queue->lock);
    job->ok = decode_job(job, decoder, &job->error);
    g_mutex_lock(&queue->lock);
    job->done = true;
    g_cond_signal(&queue->work_done);
    return true;
}

static gpointer help(gpointer user)
{
    ScanQueue *queue = user;
    Decoder decoder = {0};
    g_mutex_lock(&queue->lock);
    while (!queue->closing)
        if (!work_once(queue, &decoder))
            g_cond_wait(&queue->work_came, &queue->lock);
    g_mutex_unlock(&queue->lock);
    decoder_free(&decoder);
    return NULL;
}

/* A thread that cannot be had costs only time: the caller decodes whatever is left. */
static void wake_helper(ScanQueue *queue)
{
    g_cond_signal(&queue->work_came);
    if (queue->helper_count == queue->helpers_allowed)
        return;
    GThread *helper = g_thread_try_new("decode", help, queue, NULL);
    if (helper)
        queue->helpers[queue->helper_count++] = helper;
    else
        queue->helpers_allowed = queue->helper_count;
}

/* Passes on the oldest scan, decoding others while it waits for it. */
static void retire_oldest(ScanQueue *queue)
{
    ScanJob *job = g_queue_pop_head(&queue->pending);
    queue->pending_bytes -= job->bytes;
    g_mutex_lock(&queue->lock);
    while (!job->done)
        if (!work_once(queue, &queue->decoder))
            g_cond_wait(&queue->work_done, &queue->lock);
    g_mutex_unlock(&queue->lock);
    queue->failed = !job->ok
                    || !scans_add(queue->scans, &job->scan, job->values[ARRAY_MZ].data,
                                  job->values[ARRAY_INTENSITY].data, job->count, &job->error);
    if (queue->failed)
        error_record(&queue->error, job->error.code, "%s: %s", job->scan.name, job->error.message);
    if (job->bytes + sizeof(double) * job->count > REUSED_BYTES)
        job_free(job);
    else
        g_queue_push_head(&queue->spare, job);
}

static void start_next(ScanQueue *queue)
{
    queue->next = queue->spare.length ? g_queue_pop_head(&queue->spare) : g_new0(ScanJob, 1);
    queue->next->done = false;
    queue->next->bytes = 0;
    queue->next->count = 0;
    for (ArrayKind kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        encoded_start(&queue->next->arrays[kind], (Encoding){0});
}

ScanQueue *scan_queue_new(Scans *scans, const Settings *settings)
{
    ScanQueue *queue = g_new0(ScanQueue, 1);
    queue->scans = scans;
    queue->helpers_allowed = MIN(format_threads(settings), MAX_THREADS) - 1;
    g_mutex_init(&queue->lock);
    g_cond_init(&queue->work_came);
    g_cond_init(&queue->work_done);
    start_next(queue);
    return queue;
}

void scan_queue_free(ScanQueue *queue)
{
    if (!queue)
        return;
    g_mutex_lock(&queue->lock);
    queue->closing = true;
    g_cond_broadcast(&queue->work_came);
    g_mutex_unlock(&queue->lock);
    for (guint i = 0; i < queue->helper_count; i++)
        g_thread_join(queue->helpers[i]);
    g_queue_clear(&queue->unstarted);
    g_queue_clear_full(&queue->pending, job_free);
    g_queue_clear_full(&queue->spare, job_free);
    job_free(queue->next);
    decoder_free(&queue->decoder);
    g_cond_clear(&queue->work_came);
    g_cond_clear(&queue->work_done);
    g_mutex_clear(&queue->lock);
    g_free(queue);
}

Encoded *scan_queue_array(ScanQueue *queue, ArrayKind kind)
{
    return &queue->next->arrays[kind];
}

static bool is_full(const ScanQueue *queue)
{
    guint length = queue->pending.length;
    return length > queue->helpers_allowed
           && (!queue->helpers_allowed || length >= MAX_PENDING
               || queue->pending_bytes > PENDING_BYTES);
}

bool scan_queue_push(ScanQueue *queue, const Scan *scan)
{
    ScanJob *job = queue->next;
    job->scan = *scan;
    for (ArrayKind kind = 0; kind < ARRAY_KIND_COUNT; kind++)
        job->bytes += job->arrays[kind].size;
    g_queue_push_tail(&queue->pending, job);
    queue->pending_bytes += job->bytes;
    g_mutex_lock(&queue->lock);
    g_queue_push_tail(&queue->unstarted, job);
    queue->unstarted_bytes += job->bytes;
    bool worth_help = queue->unstarted_bytes >= WAKING_BYTES;
    g_mutex_unlock(&queue->lock);
    if (worth_help)
        wake_helper(queue);
    while (!queue->failed && is_full(queue))
        retire_oldest(queue);
    start_next(queue);
    return !queue->failed;
}

bool scan_queue_drain(ScanQueue *queue, Error *err)
{
    while (!queue->failed && queue->pending.length)
        retire_oldest(queue);
    if (queue->failed)
        *err = queue->error;
    return !queue->failed;
}
