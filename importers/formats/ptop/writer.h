/* importers/formats/ptop/writer.h: appends a growing profile to a .ptop file or pipe; never seeks.
 * Between flushes the caller adds rows to any table. Of the rows that were written it may change
 * only a renamed location, a process, a thread's ids and names and a fact's value, besides the
 * completeness, the defaults and the phase log's own fields. Flush on the thread that changes the
 * profile. */
#ifndef PTOP_IMPORTERS_FORMATS_PTOP_WRITER_H
#define PTOP_IMPORTERS_FORMATS_PTOP_WRITER_H

#include "core/model/profile.h"

struct ptop_writer;

enum ptop_flush {
    PTOP_FLUSH_KEEP,
    /* Then, even after a failure, empties the samples, spans, markers, payloads, counter values and
     * frames, so that memory stays flat. Ids of payloads and rows of frames become void; all other
     * ids, and pointers to series, stay good. */
    PTOP_FLUSH_AND_EMPTY,
};

/* Writes the header. Borrows the profile and the descriptor. `root_pid` is the recorded process,
 * or 0 if there is none. A recorder takes flock(LOCK_EX) on a file first and holds it until it has
 * finished; for a pipe it ignores SIGPIPE. On failure *out is NULL. */
bool ptop_writer_open(int descriptor, struct ptop_profile *profile, uint32_t root_pid,
                      struct ptop_writer **out, struct ptop_error *err);

/* Appends all that is new, and nothing if nothing is. A failure to write is PTOP_E_WRITE; after any
 * failure the file is a partial capture, and later calls write nothing and fail in the same way. */
bool ptop_writer_flush(struct ptop_writer *writer, enum ptop_flush mode, struct ptop_error *err);

/* When hurried, the writer compresses very little. For a recorder that would otherwise lose
 * events. */
void ptop_writer_hurry(struct ptop_writer *writer, bool is_hurried);

/* Flushes and writes the end, without which a file never reads as complete. */
bool ptop_writer_finish(struct ptop_writer *writer, struct ptop_error *err);

/* Bytes written so far. */
uint64_t ptop_writer_size(const struct ptop_writer *writer);

void ptop_writer_free(struct ptop_writer *writer); /* accepts NULL */

#endif
