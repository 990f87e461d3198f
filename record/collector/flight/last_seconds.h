/* record/collector/flight/last_seconds.h: the sink of --keep-last. It holds the newest events in
 * memory, and writes them at the end, and to a file of their own whenever it is asked to. */
#ifndef PTOP_RECORD_COLLECTOR_FLIGHT_LAST_SECONDS_H
#define PTOP_RECORD_COLLECTOR_FLIGHT_LAST_SECONDS_H

#include "record/collector/file_sink.h"

/* Called on the writer thread, with the path of a new file or else with why there is none. */
typedef void ptop_saved_callback(const char *path, const struct ptop_error *failure);

struct ptop_last_seconds {
    struct ptop_sink sink;
    _Atomic bool *is_wanted;
    struct ptop_file_sink *file;
    ptop_saved_callback *on_saved;
    const char *saves_to; /* unless this is NULL, each save replaces this one file */
    struct ptop_profile *profile;
    struct ptop_profile *window; /* what the file was last given */
    int32_t root_pid;
    int64_t length, next_trim;
    uint32_t saved_count;
};

/* Takes over the file, also on failure, when *out is NULL. Any thread may set *is_wanted. */
bool ptop_last_seconds_new(struct ptop_file_sink *file, int64_t length, _Atomic bool *is_wanted,
                           ptop_saved_callback *on_saved, struct ptop_last_seconds **out,
                           struct ptop_error *err);

/* app.ptop gives app.saved-1.ptop, or the next number after *count that is free. */
bool ptop_name_saved_file(const struct ptop_output *output, uint32_t *count,
                          struct ptop_buffer *out, struct ptop_error *err);

#endif
