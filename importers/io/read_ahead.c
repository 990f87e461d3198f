#include "importers/io/read_ahead.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/clock.h"
#include "importers/io/helper_thread.h"

enum { CHUNK_COUNT = 8, CHUNK_BYTES = 256 << 10, WORKER_STACK_BYTES = 512 << 10 };

struct chunk {
    size_t len;
    char bytes[CHUNK_BYTES];
};

/* All that both threads touch, under the lock. */
struct shared {
    uint64_t filled, released; /* the chunks between these belong to the reader */
    uint64_t done, total;
    bool ended, failed, stopping;
};

struct read_ahead {
    struct ptop_stream stream;
    struct ptop_stream *inner;
    struct ptop_load_progress progress;
    pthread_t worker;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct shared shared;
    struct ptop_error error;  /* the worker's until it has ended */
    struct ptop_text pending; /* what is left of the reader's chunk */
    struct chunk ring[CHUNK_COUNT];
};

static bool relay_progress(void *context, uint64_t done, uint64_t total) {
    struct read_ahead *self = context;
    pthread_mutex_lock(&self->lock);
    self->shared.done = done;
    self->shared.total = total;
    bool go_on = !self->shared.stopping;
    pthread_mutex_unlock(&self->lock);
    return go_on;
}

static bool fill_chunk(struct read_ahead *self, struct chunk *chunk) {
    size_t got = 1;
    for (chunk->len = 0; got && chunk->len < CHUNK_BYTES; chunk->len += got)
        TRY(self->inner->read(self->inner, chunk->bytes + chunk->len, CHUNK_BYTES - chunk->len,
                              &got, &self->error));
    return true;
}

static void *run_worker(void *context) {
    struct read_ahead *self = context;
    struct shared *shared = &self->shared;
    pthread_mutex_lock(&self->lock);
    while (!shared->ended && !shared->stopping) {
        if (shared->filled - shared->released == CHUNK_COUNT) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        struct chunk *chunk = &self->ring[shared->filled % CHUNK_COUNT];
        pthread_mutex_unlock(&self->lock);
        bool succeeded = fill_chunk(self, chunk);
        pthread_mutex_lock(&self->lock);
        shared->filled += chunk->len > 0;
        shared->failed = !succeeded;
        shared->ended = chunk->len < CHUNK_BYTES;
        pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* Waits for a chunk or the end, but no longer than progress may be silent. */
static struct shared await_worker(struct read_ahead *self) {
    const struct timespec deadline =
        ptop_timespec(ptop_clock_read(CLOCK_REALTIME) + PTOP_PROGRESS_PERIOD_MS * PTOP_NS_PER_MS);

    pthread_mutex_lock(&self->lock);
    if (self->shared.filled == self->shared.released && !self->shared.ended)
        pthread_cond_timedwait(&self->changed, &self->lock, &deadline);
    struct shared seen = self->shared;
    pthread_mutex_unlock(&self->lock);
    return seen;
}

static void release_chunk(struct read_ahead *self) {
    pthread_mutex_lock(&self->lock);
    self->shared.released++;
    /* Waking the worker for several chunks at a time saves most of the switches. */
    if (self->shared.filled - self->shared.released <= CHUNK_COUNT / 2)
        pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static bool read_ahead_read(struct ptop_stream *stream, char *into, size_t capacity, size_t *got,
                            struct ptop_error *err) {
    struct read_ahead *self = (struct read_ahead *)stream;
    *got = 0;
    while (!self->pending.len) {
        struct shared seen = await_worker(self);
        TRY(ptop_load_progress_report(self->progress, seen.done, seen.total, err));
        if (seen.released < seen.filled) {
            const struct chunk *chunk = &self->ring[seen.released % CHUNK_COUNT];
            self->pending = (struct ptop_text){chunk->bytes, chunk->len};
        } else if (seen.ended) {
            if (seen.failed)
                *err = self->error;
            return !seen.failed;
        }
    }
    *got = PTOP_MIN(capacity, self->pending.len);
    memcpy(into, self->pending.at, *got);
    self->pending = ptop_text_slice(self->pending, *got, self->pending.len);
    if (!self->pending.len)
        release_chunk(self);
    return true;
}

static void read_ahead_close(struct ptop_stream *stream) {
    struct read_ahead *self = (struct read_ahead *)stream;
    pthread_mutex_lock(&self->lock);
    self->shared.stopping = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->worker, NULL);
    ptop_stream_close(self->inner);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static bool start_worker(struct read_ahead *self) {
    pthread_attr_t attributes;
    TRY(pthread_attr_init(&attributes) == 0);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    const bool started =
        ptop_start_helper_thread(&self->worker, &attributes, run_worker, self) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void ptop_read_ahead(struct ptop_stream **stream, struct ptop_load_progress *progress) {
    struct read_ahead *self = calloc(1, sizeof *self);
    if (!self)
        return;
    self->stream = (struct ptop_stream){read_ahead_read, read_ahead_close};
    self->inner = *stream;
    self->progress = *progress;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    self->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    *progress = (struct ptop_load_progress){relay_progress, self};
    if (start_worker(self)) {
        *stream = &self->stream;
    } else {
        *progress = self->progress;
        free(self);
    }
}
