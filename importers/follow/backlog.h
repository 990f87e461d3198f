/* importers/follow/backlog.h: a thread that reads a stream into a ring, so that its writer does not
 * wait while the viewer works. One other thread takes the bytes out. */
#ifndef PTOP_IMPORTERS_FOLLOW_BACKLOG_H
#define PTOP_IMPORTERS_FOLLOW_BACKLOG_H

#include "importers/io/stream.h"

struct ptop_backlog;

/* Borrows the stream. On failure *out is NULL. */
bool ptop_backlog_start(struct ptop_stream *stream, size_t capacity, struct ptop_backlog **out,
                        struct ptop_error *err);
/* Waits for a read that is under way, so cancel that first. Accepts NULL. */
void ptop_backlog_free(struct ptop_backlog *backlog);

struct ptop_backlog_state {
    size_t waiting;                   /* bytes */
    struct ptop_text next;            /* the first of them; valid until they are consumed */
    bool has_ended;                   /* no more will come */
    const struct ptop_error *failure; /* why, unless the stream came to its end */
};

/* Also resets the descriptor. */
struct ptop_backlog_state ptop_backlog_look(struct ptop_backlog *backlog);
void ptop_backlog_consume(struct ptop_backlog *backlog, size_t bytes);
/* Becomes readable when more has come since the last look, or the end has. */
int ptop_backlog_descriptor(const struct ptop_backlog *backlog);

#endif
