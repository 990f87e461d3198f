#include "importers/follow/backlog.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/base/array.h"
#include "importers/io/helper_thread.h"

enum { LARGEST_READ = 1 << 20 };

struct ptop_backlog {
    struct ptop_stream *stream;
    char *ring;
    size_t capacity;
    int news;
    pthread_t thread;
    struct ptop_error failure; /* the thread's own until `has_failed` */

    pthread_mutex_t lock;
    pthread_cond_t has_room;
    size_t first, waiting;
    bool has_news, has_ended, has_failed, must_stop;
};

static size_t place_after(const struct ptop_backlog *self, size_t bytes) {
    const size_t to_the_end = self->capacity - self->first;
    return bytes < to_the_end ? self->first + bytes : bytes - to_the_end;
}

/* Gives the size of the free run at *at, or 0 to stop. */
static size_t await_room(struct ptop_backlog *self, size_t *at) {
    pthread_mutex_lock(&self->lock);
    while (self->waiting == self->capacity && !self->must_stop)
        pthread_cond_wait(&self->has_room, &self->lock);
    /* So a reader that keeps up touches little of the ring. */
    if (self->waiting == 0)
        self->first = 0;
    *at = place_after(self, self->waiting);
    const size_t room = self->must_stop ? 0 : self->capacity - PTOP_MAX(self->waiting, *at);
    pthread_mutex_unlock(&self->lock);
    return PTOP_MIN(room, LARGEST_READ);
}

static void *fill(void *argument) {
    struct ptop_backlog *self = argument;
    for (size_t at, room, got = 1; got && (room = await_room(self, &at)) != 0;) {
        const bool ok =
            self->stream->read(self->stream, self->ring + at, room, &got, &self->failure);
        got = ok ? got : 0;
        pthread_mutex_lock(&self->lock);
        self->waiting += got;
        self->has_ended = got == 0;
        self->has_failed = !ok;
        if (!self->has_news)
            eventfd_write(self->news, 1);
        self->has_news = true;
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

static void release(struct ptop_backlog *self) {
    if (self->news >= 0)
        close(self->news);
    free(self->ring);
    free(self);
}

bool ptop_backlog_start(struct ptop_stream *stream, size_t capacity, struct ptop_backlog **out,
                        struct ptop_error *err) {
    struct ptop_backlog *self;
    *out = NULL;
    TRY(PTOP_NEW(self, 1, err));
    *self = (struct ptop_backlog){.stream = stream,
                                  .ring = malloc(capacity),
                                  .capacity = capacity,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .has_room = PTHREAD_COND_INITIALIZER};
    self->news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int fault = !self->ring      ? ENOMEM
                      : self->news < 0 ? errno
                                       : ptop_start_helper_thread(&self->thread, NULL, fill, self);
    if (fault) {
        release(self);
        return PTOP_FAIL(err, PTOP_E_NOMEM, "room for a thread, a descriptor and a buffer",
                         "Raise the limits that ulimit -a lists, or lower --memory-limit.",
                         "cannot follow the capture: %s", strerror(fault));
    }
    *out = self;
    return true;
}

void ptop_backlog_free(struct ptop_backlog *backlog) {
    if (!backlog)
        return;
    pthread_mutex_lock(&backlog->lock);
    backlog->must_stop = true;
    pthread_cond_signal(&backlog->has_room);
    pthread_mutex_unlock(&backlog->lock);
    pthread_join(backlog->thread, NULL);
    release(backlog);
}

struct ptop_backlog_state ptop_backlog_look(struct ptop_backlog *backlog) {
    pthread_mutex_lock(&backlog->lock);
    if (backlog->has_news)
        eventfd_read(backlog->news, &(eventfd_t){0});
    backlog->has_news = false;
    const struct ptop_backlog_state state = {
        .waiting = backlog->waiting,
        .next = {backlog->ring + backlog->first,
                 PTOP_MIN(backlog->waiting, backlog->capacity - backlog->first)},
        .has_ended = backlog->has_ended,
        .failure = backlog->has_failed ? &backlog->failure : NULL};
    pthread_mutex_unlock(&backlog->lock);
    return state;
}

void ptop_backlog_consume(struct ptop_backlog *backlog, size_t bytes) {
    pthread_mutex_lock(&backlog->lock);
    backlog->first = place_after(backlog, bytes);
    backlog->waiting -= bytes;
    pthread_cond_signal(&backlog->has_room);
    pthread_mutex_unlock(&backlog->lock);
}

int ptop_backlog_descriptor(const struct ptop_backlog *backlog) {
    return backlog->news;
}
